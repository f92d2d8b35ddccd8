package dev.ramet.api.vm;

/** A terminal's size in characters; zero where unknown. */
public record TerminalSize(int rows, int columns) {}
