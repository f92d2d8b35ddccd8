package dev.ramet.fuzz;

import static dev.ramet.fuzz.Target.latin;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ramet.support.RawText;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.List;
import java.util.Random;

/**
 * Looks for inputs whose cost grows faster than their size. It repeats pieces of each target's seeds until the input has 6 KiB, and
 * then 60 KiB, and prints the piece that costs the most processor time. A ratio near 100 shows a quadratic parser.
 */
final class Growth {
    private static final int USUAL_BYTES = 6 << 10;
    private static final int PIECES = 300;
    private static final long PLAINLY_SLOW_NANOS = 500_000_000;
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

    private record Piece(String seed, int start, int end, String last) {
        /** The least of several tries. */
        long nanos(Target target, int bytes, int tries) throws Exception {
            String repeated = toString().repeat(bytes / (end - start));
            byte[] input = latin(seed.substring(0, start) + repeated + last + seed.substring(end));
            long least = Long.MAX_VALUE;
            for (; tries > 0; tries--) {
                long before = THREADS.getCurrentThreadCpuTime();
                target.feed(input);
                least = Math.min(least, THREADS.getCurrentThreadCpuTime() - before);
            }
            return least;
        }

        @Override
        public String toString() {
            return seed.substring(start, end);
        }
    }

    private Growth() {}

    static void main(String[] names) throws Exception {
        for (Target target : Targets.all()) {
            if (names.length == 0 || List.of(names).contains(target.name())) {
                Piece worst = worstOf(target);
                long tenfold = worst.nanos(target, 10 * USUAL_BYTES, 2);
                IO.println("%-22s %8.1f ms, %5.1f times as much, for \"%s\" at %d"
                        .formatted(
                                target,
                                tenfold / 1e6,
                                (double) tenfold / worst.nanos(target, USUAL_BYTES, 5),
                                RawText.tame(worst.toString()).replace('\n', ' '),
                                worst.start()));
            }
        }
    }

    /** Half of the runs end in a wrong character, which makes a regular expression backtrack. */
    private static Piece worstOf(Target target) throws Exception {
        Random random = new Random(1);
        Piece worst = null;
        long most = -1;
        for (int round = 0; round < PIECES && most < PLAINLY_SLOW_NANOS; round++) {
            String seed = new String(target.seeds().get(round % target.seeds().size()), ISO_8859_1);
            int start = random.nextInt(seed.length());
            int end = Math.min(seed.length(), start + 1 + random.nextInt(random.nextBoolean() ? 2 : 16));
            Piece piece = new Piece(seed, start, end, random.nextBoolean() ? "" : "!");
            long nanos = piece.nanos(target, 10 * USUAL_BYTES, 1);
            if (nanos > most && (nanos = Math.min(nanos, piece.nanos(target, 10 * USUAL_BYTES, 1))) > most) {
                most = nanos;
                worst = piece;
            }
        }
        return worst;
    }
}
