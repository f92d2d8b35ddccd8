package dev.ramet.simulation.internal.run;

import java.util.List;
import java.util.function.BooleanSupplier;

/** A run's time, which is zero when its drivers start, and all waiting for it. */
public interface Clock {
    long NEVER = Long.MAX_VALUE;

    void restart();

    long nowMs();

    /** Returns true once the condition is, or false at that time. An interrupt cancels it. */
    boolean await(BooleanSupplier condition, long untilMs);

    /** To be called when a condition may have changed on a thread that is no lane of this clock. */
    void announce();

    /** Returns once all have ended. The first failure cancels the rest. */
    void inParallel(List<Runnable> lanes);

    default void sleepUntil(long timeMs) {
        await(() -> false, timeMs);
    }

    default void sleep(long millis) {
        sleepUntil(nowMs() + millis);
    }
}
