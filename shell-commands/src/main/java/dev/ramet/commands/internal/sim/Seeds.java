package dev.ramet.commands.internal.sim;

import dev.ramet.api.RametException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Reads which seeds to run. */
final class Seeds {
    static final int MAX_COUNT = 100_000;
    private static final Pattern RANGE = Pattern.compile("([0-9]{1,18})(?:\\.\\.([0-9]{1,18}))?");
    private static final Pattern SHARD = Pattern.compile("([0-9]{1,6})/([0-9]{1,6})");

    private Seeds() {}

    /** Shard I of N gets every Nth seed, from the Ith on. */
    static List<Long> parse(String ranges, String shard) {
        Matcher part = SHARD.matcher(shard.strip());
        if (!part.matches()
                || Integer.parseInt(part.group(1)) < 1
                || Integer.parseInt(part.group(1)) > Integer.parseInt(part.group(2))) {
            throw RametException.invalid("--shard takes I/N with I from 1 to N, such as 2/4, not \"" + shard + "\"");
        }
        List<Long> all = Stream.of(ranges.split(",", -1))
                .flatMap(Seeds::range)
                .distinct()
                .limit(MAX_COUNT + 1L)
                .toList();
        if (all.size() > MAX_COUNT) {
            throw RametException.invalid("a sweep has at most " + MAX_COUNT + " seeds");
        }
        int step = Integer.parseInt(part.group(2));
        return IntStream.iterate(
                        Integer.parseInt(part.group(1)) - 1, index -> index < all.size(), index -> index + step)
                .mapToObj(all::get)
                .toList();
    }

    private static Stream<Long> range(String text) {
        Matcher ends = RANGE.matcher(text.strip());
        if (ends.matches()) {
            long first = Long.parseLong(ends.group(1));
            long last = ends.group(2) == null ? first : Long.parseLong(ends.group(2));
            if (first <= last) {
                return LongStream.rangeClosed(first, last).limit(MAX_COUNT + 1L).boxed();
            }
        }
        throw RametException.invalid("\"" + text + "\" is not a seed, or a range such as 1..20");
    }
}
