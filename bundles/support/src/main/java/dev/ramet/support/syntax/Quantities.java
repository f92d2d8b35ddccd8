package dev.ramet.support.syntax;

import dev.ramet.api.RametException;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads times, sizes and counts of processors as people write them. */
public final class Quantities {
    private static final Pattern SIZE =
            Pattern.compile("([0-9]{1,15}(?:\\.[0-9]+)?) ?([kmgt]?)i?b?", Pattern.CASE_INSENSITIVE);
    private static final Pattern TIME_PART = Pattern.compile("\\G([0-9]{1,9}(?:\\.[0-9]+)?)(us|ms|s|m|h|d|$)");

    private Quantities() {}

    /** Seconds, or a duration such as {@code 1m30s}. */
    public static Duration duration(String text) {
        Matcher part = TIME_PART.matcher(text.toLowerCase(Locale.ROOT));
        double millis = 0;
        int end = 0;
        while (part.find()) {
            millis += Double.parseDouble(part.group(1))
                    * switch (part.group(2)) {
                        case "us" -> 0.001;
                        case "ms" -> 1;
                        case "m" -> 60_000;
                        case "h" -> 3_600_000;
                        case "d" -> 86_400_000;
                        default -> 1000;
                    };
            end = part.end();
        }
        if (end == 0 || end < text.length()) {
            throw RametException.invalid("\"" + text + "\" is not a time such as 10, 500ms or 1m30s");
        }
        return Duration.ofMillis(Math.round(millis));
    }

    /** A size such as {@code 10m}; a bare number is bytes. */
    public static long bytes(String text) {
        Matcher size = SIZE.matcher(text);
        if (!size.matches()) {
            throw RametException.invalid("\"" + text + "\" is not a size such as 512m or 2g");
        }
        int power = size.group(2).isEmpty() ? 0 : "kmgt".indexOf(size.group(2).toLowerCase(Locale.ROOT)) + 1;
        return (long) Math.ceil(Double.parseDouble(size.group(1)) * Math.pow(1024, power));
    }

    /** The same, rounded up to whole MiB. */
    public static int mebibytes(String text) {
        long bytes = bytes(text);
        if (bytes > 0 && bytes < 1 << 20 && text.matches("(?i)[^kmgt]*")) {
            throw RametException.invalid(text + " means bytes; for MiB write " + text.replaceAll("[^0-9.]", "") + "m");
        }
        return Math.clamp(Math.ceilDiv(bytes, 1 << 20), 0, Integer.MAX_VALUE);
    }

    /** A number of processors, in thousandths. */
    public static int milliCpus(String text) {
        if (!text.matches("[0-9]{1,6}(\\.[0-9]*)?|\\.[0-9]+")) {
            throw RametException.invalid("\"" + text + "\" is not a number of processors");
        }
        return (int) Math.round(Double.parseDouble(text) * 1000);
    }

    /** Numbers and ranges of the host's processors, such as {@code 0-3,8}. */
    public static List<Integer> processors(String text) {
        BitSet numbers = new BitSet();
        for (String range : text.split(",", -1)) {
            List<Integer> ends = range.strip().matches("[0-9]{1,4}(-[0-9]{1,4})?")
                    ? Stream.of(range.strip().split("-")).map(Integer::valueOf).toList()
                    : List.of();
            if (ends.isEmpty() || ends.getFirst() > ends.getLast()) {
                throw RametException.invalid("\"" + text + "\" is not a list of processors such as 0-3,8");
            }
            numbers.set(ends.getFirst(), ends.getLast() + 1);
        }
        return numbers.stream().boxed().toList();
    }
}
