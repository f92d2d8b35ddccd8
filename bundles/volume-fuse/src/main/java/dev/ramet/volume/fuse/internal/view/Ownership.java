package dev.ramet.volume.fuse.internal.view;

/** Whose a file is, as the guest sees it. The mode has no type. */
public record Ownership(int user, int group, int mode) {}
