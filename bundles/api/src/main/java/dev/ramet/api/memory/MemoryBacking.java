package dev.ramet.api.memory;

import java.nio.file.Path;

/** What a hypervisor maps as a clone's memory. Later releases add kinds; a hypervisor gets only those that it declares. */
public interface MemoryBacking {
    /** A file to map privately, from a read-only descriptor. */
    record PrivateFile(Path file) implements MemoryBacking {}
}
