package dev.ramet.support;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** Reads files that people write, however their editor saved them. */
public final class TextFiles {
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
        try (BOMInputStream in = BOMInputStream.builder()
                .setByteArray(bytes)
                .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                .get()) {
            // A variable's value is bytes, which must reach the container as they are.
            ByteOrderMark mark = Objects.requireNonNullElse(in.getBOM(), ByteOrderMark.UTF_8);
            ByteBuffer content = ByteBuffer.wrap(in.readAllBytes());
            String text = mark.equals(ByteOrderMark.UTF_8)
                    ? RawText.decode(content)
                    : Charset.forName(mark.getCharsetName()).decode(content).toString();
            if (text.indexOf(0) >= 0) {
                throw RametException.invalid(name + " is not text; save it as UTF-8");
            }
            return text.replaceAll("\r\n?", "\n");
        } catch (IOException e) {
            throw RametException.cannot("read " + name, e);
        }
    }
}
