package dev.ramet.support;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Optional;

/** Reads bytes that arrive in pieces. */
public class ChunkStream extends InputStream {
    /** Blocks for the next piece; empty at the end. */
    public interface Source {
        Optional<ByteBuffer> next() throws IOException;
    }

    private final Source source;
    private Optional<ByteBuffer> current = Optional.of(ByteBuffer.allocate(0));

    public ChunkStream(Source source) {
        this.source = source;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] bytes, int start, int length) throws IOException {
        while (length > 0 && current.isPresent() && !current.get().hasRemaining()) {
            current = source.next();
        }
        if (current.isEmpty()) {
            return -1;
        }
        int count = Math.min(length, current.get().remaining());
        current.get().get(bytes, start, count);
        return count;
    }
}
