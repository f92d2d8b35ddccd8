package dev.ramet.oci.tar;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** The next so many bytes of a stream, which must hold them all. Closing it closes that stream. */
public final class Slice extends BulkInputStream {
    private final InputStream source;
    private long remaining;

    public Slice(InputStream source, long length) {
        this.source = source;
        this.remaining = length;
    }

    long remaining() {
        return remaining;
    }

    /** Moves to the end by the source's own means, so that a file is not read. */
    void skipRest() throws IOException {
        try {
            source.skipNBytes(remaining);
        } catch (EOFException e) {
            throw cutShort();
        }
        remaining = 0;
    }

    @Override
    protected int readSome(byte[] into, int offset, int length) throws IOException {
        if (remaining == 0) {
            return -1;
        }
        int count = source.read(into, offset, (int) Math.min(length, remaining));
        if (count < 0) {
            throw cutShort();
        }
        remaining -= count;
        return count;
    }

    @Override
    public void close() throws IOException {
        source.close();
    }

    static EOFException cutShort() {
        return new EOFException("the tar stream is cut short");
    }
}
