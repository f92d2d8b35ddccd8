package dev.ramet.api.memory;

/** A part of a guest's memory: where it is in the VMM's process, and where in the memory file. */
public record MemoryRegion(long address, long offset, long bytes) {}
