package dev.ramet.simulation.internal.report;

import java.math.BigDecimal;
import java.util.stream.LongStream;

/** The stretch of time that a timeline shows, and where each moment of it is drawn. */
record Axis(long fromMs, long toMs) {
    static final int LEFT = 180;
    static final int RIGHT = 1070;
    private static final int MAX_TICKS = 12;
    private static final long MINUTE = 60_000;
    private static final long[] STEPS = {
        1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 15_000, 30_000, MINUTE, 2 * MINUTE, 5 * MINUTE
    };

    Axis {
        toMs = Math.max(toMs, fromMs + 10);
    }

    long lengthMs() {
        return toMs - fromMs;
    }

    /** What came before the drivers began is kept, in a margin left of zero. */
    boolean shows(long startMs, long endMs) {
        return startMs <= toMs && (endMs >= fromMs || fromMs == 0);
    }

    int x(long timeMs) {
        return timeMs < 0
                ? LEFT - 8
                : (int) (LEFT + (RIGHT - LEFT) * (Math.clamp(timeMs, fromMs, toMs) - fromMs) / lengthMs());
    }

    LongStream ticks() {
        long step = step();
        return LongStream.iterate(Math.ceilDiv(fromMs, step) * step, time -> time <= toMs, time -> time + step);
    }

    /** In seconds, as the table's times are. */
    static String label(long timeMs) {
        return BigDecimal.valueOf(timeMs, 3).stripTrailingZeros().toPlainString() + " s";
    }

    private long step() {
        return LongStream.of(STEPS)
                .filter(step -> step * MAX_TICKS >= lengthMs())
                .findFirst()
                .orElse(10 * MINUTE * Math.ceilDiv(lengthMs(), 10 * MINUTE * MAX_TICKS));
    }
}
