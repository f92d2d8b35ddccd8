package dev.ramet.support;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads files that people write, however their editor saved them. */
public final class TextFiles {
    private static final char BYTE_ORDER_MARK = 0xFEFF;

    private TextFiles() {}

    /** UTF-8, or UTF-16 with a byte order mark. The mark is dropped and line ends become {@code \n}. */
    public static String read(Path file, int maxBytes) {
        try (InputStream in = Files.newInputStream(file)) {
            return decode(file.toString(), in.readNBytes(maxBytes + 1), maxBytes);
        } catch (IOException e) {
            throw RametException.cannot("read " + file, e);
        }
    }

    /** As {@link #read}, for content that came another way. */
    public static String decode(String name, byte[] bytes, int maxBytes) {
        if (bytes.length > maxBytes) {
            throw RametException.invalid(name + " is over the limit of " + maxBytes / 1024 + " KiB");
        }
        int mark = bytes.length < 2 ? 0 : ByteBuffer.wrap(bytes).getChar();
        String text = mark == BYTE_ORDER_MARK || mark == Character.reverseBytes(BYTE_ORDER_MARK)
                ? new String(bytes, StandardCharsets.UTF_16)
                : RawText.decode(ByteBuffer.wrap(bytes));
        if (text.indexOf(0) >= 0) {
            throw RametException.invalid(name + " is not text; save it as UTF-8");
        }
        return (text.indexOf(BYTE_ORDER_MARK) == 0 ? text.substring(1) : text).replaceAll("\r\n?", "\n");
    }
}
