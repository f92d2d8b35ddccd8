package dev.ramet.image.store.internal;

import dev.ramet.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A folder for one operation's files, deleted on close. */
record Scratch(Path folder) implements AutoCloseable {
    static Scratch under(Path parent) throws IOException {
        return new Scratch(Files.createTempDirectory(parent, ""));
    }

    Path newFolder() throws IOException {
        return Files.createTempDirectory(folder, "");
    }

    @Override
    public void close() throws IOException {
        Folders.delete(folder);
    }
}
