package dev.ramet.simulation.internal.run;

import dev.ramet.support.Changes;
import dev.ramet.support.Parallel;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** The host's time. */
public final class WallClock implements Clock {
    private final Changes changes = new Changes(this);
    private volatile long zero = System.nanoTime();
    private volatile Instant began = Instant.now();
    private final AtomicLong announcements = new AtomicLong();

    @Override
    public void restart() {
        zero = System.nanoTime();
        began = Instant.now();
    }

    @Override
    public long nowMs() {
        return (System.nanoTime() - zero) / 1_000_000;
    }

    long msAt(Instant time) {
        return Duration.between(began, time).toMillis();
    }

    /** The condition is tested without this monitor, since those who announce hold their own. */
    @Override
    public boolean await(BooleanSupplier condition, long untilMs) {
        while (true) {
            long seen = announcements.get();
            long left = untilMs - nowMs();
            if (condition.getAsBoolean()) {
                return true;
            }
            if (left <= 0) {
                return false;
            }
            synchronized (this) {
                changes.await(() -> announcements.get() != seen, Duration.ofMillis(Math.min(left, Integer.MAX_VALUE)));
            }
        }
    }

    @Override
    public synchronized void announce() {
        announcements.incrementAndGet();
        changes.announce();
    }

    @Override
    public void inParallel(List<Runnable> lanes) {
        Parallel.forEach(lanes, Math.max(1, lanes.size()), Runnable::run);
    }
}
