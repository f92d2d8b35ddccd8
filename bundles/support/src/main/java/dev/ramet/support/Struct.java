package dev.ramet.support;

import dev.ramet.api.RametException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/** Builds a message or a stored record of little-endian numbers, and texts that end in a zero byte. */
public final class Struct {
    private ByteBuffer bytes = ByteBuffer.allocate(160).order(ByteOrder.LITTLE_ENDIAN);

    /** A FUSE message. A reply has the negated error as its code; a notice has its kind, and no request. */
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
        return bytes(more, 0, more.length);
    }

    public Struct bytes(byte[] source, int start, int length) {
        room(length).put(source, start, length);
        return this;
    }

    /** Leaves the source's position as it is. */
    public Struct bytes(ByteBuffer source) {
        room(source.remaining()).put(source.duplicate());
        return this;
    }

    /** Preceded by their count. */
    public Struct numbers(List<Integer> numbers) {
        u32(numbers.size());
        numbers.forEach(this::u32);
        return this;
    }

    public Struct zeros(int count) {
        return bytes(new byte[count]);
    }

    public Struct text(String text) {
        if (text.indexOf(0) >= 0) {
            throw RametException.invalid("an argument, variable or name holds a zero byte, which Linux cannot pass on");
        }
        return bytes(RawText.encode(text)).u8(0);
    }

    /** Preceded by their count. */
    public Struct texts(List<String> texts) {
        u32(texts.size());
        texts.forEach(this::text);
        return this;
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

    public ByteBuffer toBuffer() {
        return ByteBuffer.wrap(toBytes());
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
