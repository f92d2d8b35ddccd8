package dev.ramet.linux;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A file in this process's memory, for the kernel to copy from or into. Any thread may use it until it is closed. */
public final class MappedFile implements AutoCloseable {
    private final Arena arena = Arena.ofShared();
    private final MemorySegment content;

    public MappedFile(Path file, boolean writable) throws IOException {
        try (FileChannel channel = writable
                ? FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)
                : FileChannel.open(file)) {
            content = channel.map(
                    writable ? FileChannel.MapMode.READ_WRITE : FileChannel.MapMode.READ_ONLY,
                    0,
                    channel.size(),
                    arena);
        }
    }

    public long address() {
        return content.address();
    }

    /** Reads a part into memory now. */
    public void load(long offset, long bytes) {
        content.asSlice(offset, bytes).load();
    }

    public long getLong(long offset) {
        return content.get(JAVA_LONG, offset);
    }

    public void setLong(long offset, long value) {
        content.set(JAVA_LONG, offset, value);
    }

    @Override
    public void close() {
        arena.close();
    }
}
