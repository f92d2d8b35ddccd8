package dev.ramet.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.util.regex.Pattern;

/** Arguments and variables are bytes, not always UTF-8. A stray byte is kept as the lone surrogate U+DC00 plus it. */
public final class RawText {
    private static final int STRAY_BASE = 0xDC00;

    private static final Pattern CONTROLS = Pattern.compile("[\\p{Cc}&&[^\\n\\t]]");

    private RawText() {}

    public static String decode(ByteBuffer bytes) {
        CharsetDecoder decoder = UTF_8.newDecoder();
        CharBuffer text = CharBuffer.allocate(bytes.remaining());
        while (decoder.decode(bytes, text, true).isError()) {
            text.put((char) (STRAY_BASE + Byte.toUnsignedInt(bytes.get())));
        }
        return text.flip().toString();
    }

    public static byte[] encode(String text) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream(text.length());
        text.codePoints().forEach(point -> {
            if (point < 0x80 || (point >= STRAY_BASE + 0x80 && point <= STRAY_BASE + 0xFF)) {
                bytes.write(point);
            } else {
                bytes.writeBytes(Character.toString(point).getBytes(UTF_8));
            }
        });
        return bytes.toByteArray();
    }

    /** Drops the characters with which a guest's or a VMM's words could drive the user's terminal. */
    public static String tame(String text) {
        return CONTROLS.matcher(text).replaceAll("");
    }

    /** Reads up to the next zero byte, and skips it. */
    public static String readTerminated(ByteBuffer bytes) {
        int start = bytes.position();
        while (bytes.get() != 0) {
            // Only the position matters.
        }
        return decode(bytes.slice(start, bytes.position() - 1 - start));
    }
}
