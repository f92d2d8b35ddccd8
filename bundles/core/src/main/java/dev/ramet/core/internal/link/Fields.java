package dev.ramet.core.internal.link;

import dev.ramet.api.RametException;
import dev.ramet.support.RawText;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.List;

/** Builds a frame's payload: little-endian numbers, and texts that end in a zero byte. */
public final class Fields {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    public Fields u8(int value) {
        return number(value, 1);
    }

    public Fields u32(int value) {
        return number(value, 4);
    }

    public Fields u64(long value) {
        return number(value, 8);
    }

    public Fields bytes(byte[] source, int start, int length) {
        bytes.write(source, start, length);
        return this;
    }

    public Fields bytes(byte[] source) {
        return bytes(source, 0, source.length);
    }

    public Fields bytes(ByteBuffer source) {
        byte[] copy = new byte[source.remaining()];
        source.duplicate().get(copy);
        return bytes(copy);
    }

    public Fields numbers(List<Integer> numbers) {
        u32(numbers.size());
        numbers.forEach(this::u32);
        return this;
    }

    public Fields then(Fields more) {
        bytes.writeBytes(more.bytes.toByteArray());
        return this;
    }

    public Fields text(String text) {
        if (text.indexOf(0) >= 0) {
            throw RametException.invalid("an argument, variable or name holds a zero byte, which Linux cannot pass on");
        }
        bytes.writeBytes(RawText.encode(text));
        return u8(0);
    }

    public Fields texts(List<String> texts) {
        u32(texts.size());
        texts.forEach(this::text);
        return this;
    }

    public int size() {
        return bytes.size();
    }

    public ByteBuffer toBuffer() {
        return ByteBuffer.wrap(bytes.toByteArray());
    }

    private Fields number(long value, int size) {
        for (int index = 0; index < size; index++) {
            bytes.write((int) (value >>> (8 * index)));
        }
        return this;
    }
}
