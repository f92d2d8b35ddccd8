package dev.ramet.linux;

import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** A file on no disk, such as for a key that a program takes only by name. It goes when it is closed, or with this process. */
public final class MemoryFile implements AutoCloseable {
    private static final int CLOSE_ON_EXEC = 1;

    private final Libc.Descriptor memory;

    public MemoryFile(byte[] content) throws IOException {
        try (Undo undo = new Undo()) {
            memory = new Libc.Descriptor(Libc.call(Calls.MEMFD_CREATE, "ramet-file", CLOSE_ON_EXEC));
            undo.add(memory);
            Files.setPosixFilePermissions(memory.path(), PosixFilePermissions.fromString("rw-------"));
            Files.write(memory.path(), content);
            undo.keep();
        }
    }

    /** By this name the daemon's children can open it. */
    public Path path() {
        return memory.pathForChildren();
    }

    @Override
    public void close() {
        memory.close();
    }
}
