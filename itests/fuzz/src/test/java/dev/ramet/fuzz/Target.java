package dev.ramet.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.ramet.api.RametException;
import dev.ramet.support.RawText;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A parser, and small inputs that it takes. Given anything else it must return or refuse, within bounded memory.
 *
 * @param refusal what it may throw besides a {@link RametException}
 */
public record Target(String name, Parser<byte[]> parser, List<byte[]> seeds, Class<? extends Exception> refusal) {
    public static final int MAX_INPUT_BYTES = 64 << 10;

    /** All that one input allocates, garbage included. */
    private static final long MAX_ALLOCATED_BYTES = 256 << 20;

    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    /** The code under test. It may assert what must hold of its result. */
    public interface Parser<T> {
        void parse(T input) throws Exception;
    }

    public static Target ofBytes(String name, Parser<byte[]> parser, byte[]... seeds) {
        return new Target(name, parser, List.of(seeds), RametException.class);
    }

    /** Bytes that are not UTF-8 reach the parser as they do from a command line. */
    public static Target ofText(String name, Parser<String> parser, String... seeds) {
        return ofBytes(
                name,
                input -> parser.parse(RawText.decode(ByteBuffer.wrap(input))),
                Stream.of(seeds).map(RawText::encode).toArray(byte[][]::new));
    }

    /** Gives the text to each parser, and refuses it if all of them do. */
    public static Parser<String> anyOf(List<Parser<String>> parsers) {
        return text -> {
            int refusals = 0;
            for (Parser<String> parser : parsers) {
                try {
                    parser.parse(text);
                } catch (RametException e) {
                    if (++refusals == parsers.size()) {
                        throw e;
                    }
                }
            }
        };
    }

    /** Spaces are passed over. */
    public static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replaceAll("\\s", ""));
    }

    /** One byte for each character. */
    public static byte[] latin(String text) {
        return text.getBytes(ISO_8859_1);
    }

    public static String fileOfCheckout(String path) throws IOException {
        return Files.readString(Path.of("../..", path));
    }

    public Target refusingWith(Class<? extends Exception> type) {
        return new Target(name, parser, seeds, type);
    }

    /** The parser's refusal, if it gave one. A fault is thrown. */
    Optional<Exception> feed(byte[] input) throws Exception {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        Optional<Exception> outcome = Optional.empty();
        try {
            parser.parse(input.clone());
        } catch (Exception e) {
            if (!(e instanceof RametException || refusal.isInstance(e))) {
                throw e;
            }
            outcome = Optional.of(e);
        }
        long allocated = THREADS.getCurrentThreadAllocatedBytes() - before;
        assertTrue(allocated <= MAX_ALLOCATED_BYTES, () -> "it allocated " + (allocated >> 20) + " MiB");
        return outcome;
    }

    @Override
    public String toString() {
        return name;
    }
}
