package dev.ramet.kubernetes.internal.node;

import dev.ramet.api.Caller;
import dev.ramet.kubernetes.internal.directory.Directory;
import dev.ramet.support.Undo;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * What the parts of a node share.
 *
 * @param scratch a folder for the archives that are in transit
 */
record Premises(
        String pod,
        Inventory inventory,
        Directory directory,
        Bookkeeper books,
        Transit transit,
        Path scratch,
        Caller caller,
        Consumer<String> log) {
    /** The name of a file that is deleted by the clean-up. */
    Path newArchive(Undo cleanUp) {
        Path file = scratch.resolve(UUID.randomUUID() + ".ramet");
        cleanUp.add(() -> Files.deleteIfExists(file));
        return file;
    }
}
