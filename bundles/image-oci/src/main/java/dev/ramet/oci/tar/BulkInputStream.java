package dev.ramet.oci.tar;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;

/** A stream whose every byte, skipped ones too, passes through one method. It fails once its thread is interrupted. */
public abstract class BulkInputStream extends InputStream {
    private static final int BUFFER_BYTES = 64 * 1024;

    /** Reads at least one of {@code length} bytes, or returns -1 at the end. */
    protected abstract int readSome(byte[] into, int offset, int length) throws IOException;

    @Override
    public final int read(byte[] into, int offset, int length) throws IOException {
        if (Thread.currentThread().isInterrupted()) {
            throw new InterruptedIOException("cancelled");
        }
        return length == 0 ? 0 : readSome(into, offset, length);
    }

    @Override
    public final int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public long skip(long count) throws IOException {
        byte[] discarded = new byte[Math.clamp(count, 0, BUFFER_BYTES)];
        long left = count;
        while (left > 0) {
            int read = read(discarded, 0, (int) Math.min(left, discarded.length));
            if (read < 0) {
                break;
            }
            left -= read;
        }
        return count - left;
    }
}
