package dev.ramet.image.store.internal.squashfs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Writes little-endian fields, and counts their bytes. */
final class Fields implements Closeable {
    private static final int BUFFER_BYTES = 64 * 1024;

    private final OutputStream out;
    private final ByteBuffer field = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private long position;

    Fields(OutputStream out) {
        this.out = new BufferedOutputStream(out, BUFFER_BYTES);
    }

    long position() {
        return position;
    }

    Fields u16(int value) throws IOException {
        return number(value, Short.BYTES);
    }

    Fields u32(long value) throws IOException {
        return number(value, Integer.BYTES);
    }

    Fields u64(long value) throws IOException {
        return number(value, Long.BYTES);
    }

    /** Each character is one byte, as in a tar entry. */
    Fields text(String text) throws IOException {
        return bytes(text.getBytes(ISO_8859_1), text.length());
    }

    Fields bytes(byte[] bytes, int count) throws IOException {
        out.write(bytes, 0, count);
        position += count;
        return this;
    }

    @Override
    public void close() throws IOException {
        out.close();
    }

    private Fields number(long value, int size) throws IOException {
        return bytes(field.putLong(0, value).array(), size);
    }
}
