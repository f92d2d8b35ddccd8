package dev.ramet.support;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Builds little-endian fields: a reply, a notice or a stored record. */
public final class Struct {
    private ByteBuffer bytes = ByteBuffer.allocate(160).order(ByteOrder.LITTLE_ENDIAN);

    /** A reply has the negated error as its code; a notice has its kind, and no request. */
    public static byte[] message(long unique, int code, Struct body) {
        byte[] message = new byte[16 + body.size()];
        ByteBuffer.wrap(message)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(message.length)
                .putInt(code)
                .putLong(unique)
                .put(body.bytes.slice(0, body.size()));
        return message;
    }

    /** Takes the array over. */
    public static Struct of(byte[] content) {
        Struct struct = new Struct();
        struct.bytes = ByteBuffer.wrap(content).order(ByteOrder.LITTLE_ENDIAN).position(content.length);
        return struct;
    }

    public Struct u8(int value) {
        room(1).put((byte) value);
        return this;
    }

    public Struct u16(int value) {
        room(2).putShort((short) value);
        return this;
    }

    public Struct u32(int value) {
        room(4).putInt(value);
        return this;
    }

    public Struct u64(long value) {
        room(8).putLong(value);
        return this;
    }

    public Struct bytes(byte[] more) {
        room(more.length).put(more);
        return this;
    }

    public Struct zeros(int count) {
        return bytes(new byte[count]);
    }

    public Struct text(String text) {
        return bytes(RawText.encode(text)).u8(0);
    }

    public Struct then(Struct more) {
        room(more.size()).put(more.bytes.array(), 0, more.size());
        return this;
    }

    public int size() {
        return bytes.position();
    }

    public byte[] toBytes() {
        return Arrays.copyOf(bytes.array(), size());
    }

    private ByteBuffer room(int count) {
        if (bytes.remaining() < count) {
            bytes = ByteBuffer.allocate(2 * size() + count)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .put(bytes.flip());
        }
        return bytes;
    }
}
