package dev.ramet.linux;

import dev.ramet.support.Undo;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;

/** A sparse copy of a file in shared memory, which nobody can change. It lasts until it is closed and no longer mapped. */
public final class SealedCopy implements AutoCloseable {
    private static final int CLOSE_ON_EXEC_AND_SEALABLE = 3;
    private static final int ADD_SEALS = 1033;
    private static final int EVERY_SEAL = 0xF;

    private final Libc.Descriptor memory;

    public SealedCopy(Path file) throws IOException {
        try (Undo undo = new Undo()) {
            memory = new Libc.Descriptor(Libc.call(Calls.MEMFD_CREATE, "ramet-snapshot", CLOSE_ON_EXEC_AND_SEALABLE));
            undo.add(memory);
            try (RandomAccessFile copy = new RandomAccessFile(memory.path().toFile(), "rw")) {
                copy.setLength(Files.size(file));
                SparseFiles.forEachRun(file, (offset, pages) -> SparseFiles.write(copy.getChannel(), offset, pages));
            }
            Libc.check(Libc.syscall(Calls.FCNTL, memory.number(), ADD_SEALS, EVERY_SEAL, 0), "seal shared memory");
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
