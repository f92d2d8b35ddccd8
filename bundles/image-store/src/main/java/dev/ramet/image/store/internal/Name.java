package dev.ramet.image.store.internal;

/**
 * A name of a stored image.
 *
 * @param source the plug-in that supplied it; empty if it was read from a path
 * @param stamp tells whether the archive that the name stands for has changed; empty for other names
 */
record Name(String text, String id, String source, String stamp) {}
