package dev.ramet.support;

import dev.ramet.api.RametException;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits for conditions on state that a monitor guards. Callers hold the monitor; an interrupt cancels the wait. */
public final class Changes {
    private final Object monitor;

    public Changes(Object monitor) {
        this.monitor = monitor;
    }

    public void announce() {
        monitor.notifyAll();
    }

    public void await(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            awaitAny();
        }
    }

    /** Returns whether the condition came true in time. */
    public boolean await(BooleanSupplier condition, Duration timeout) {
        long began = System.nanoTime();
        while (!condition.getAsBoolean()) {
            long leftMillis = timeout.minusNanos(System.nanoTime() - began).toMillis();
            if (leftMillis <= 0) {
                return false;
            }
            pause(leftMillis);
        }
        return true;
    }

    /** Waits for one announcement, or wakes without one; for a caller with a loop of its own. */
    public void awaitAny() {
        pause(0);
    }

    @SuppressWarnings("WaitNotInLoop")
    private void pause(long millis) {
        try {
            monitor.wait(millis);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }
}
