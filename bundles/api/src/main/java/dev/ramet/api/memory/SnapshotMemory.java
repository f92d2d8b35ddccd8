package dev.ramet.api.memory;

import java.nio.file.Path;

/**
 * The memory of one snapshot.
 *
 * @param id tells it from every other snapshot, a later one of the same name too
 * @param file read-only; it lasts as long as whatever it was given for
 * @param notes a folder for what a plug-in learns about the snapshot. It goes with the snapshot, at any moment
 */
public record SnapshotMemory(String id, String name, Path file, Path notes) {}
