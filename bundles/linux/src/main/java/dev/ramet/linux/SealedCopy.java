package dev.ramet.linux;

import dev.ramet.support.Undo;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;

/** A sparse copy of a file in shared memory, which nobody can change. It lasts until it is closed and no longer mapped. */
public final class SealedCopy implements AutoCloseable {
    private static final int CLOSE_ON_EXEC_AND_SEALABLE = 3;
    private static final int ADD_SEALS = 1033;
    private static final int EVERY_SEAL = 0xF;

    private final Libc.Descriptor memory;

    public SealedCopy(Path file) throws IOException {
        try (Arena arena = Arena.ofConfined();
                Undo undo = new Undo()) {
            memory = Libc.descriptor(
                    Libc.syscall(
                            Calls.MEMFD_CREATE,
                            arena.allocateFrom("ramet-snapshot").address(),
                            CLOSE_ON_EXEC_AND_SEALABLE,
                            0,
                            0),
                    "make shared memory");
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
        return Path.of("/proc/" + ProcessHandle.current().pid() + "/fd/" + memory.number());
    }

    @Override
    public void close() {
        memory.close();
    }
}
