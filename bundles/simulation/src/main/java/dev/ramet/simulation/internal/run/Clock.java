package dev.ramet.simulation.internal.run;

import dev.ramet.api.RametException;

/** A run's time, which is zero when its drivers start. */
final class Clock {
    private volatile long zero = System.nanoTime();

    void restart() {
        zero = System.nanoTime();
    }

    long nowMs() {
        return (System.nanoTime() - zero) / 1_000_000;
    }

    void sleepUntil(long timeMs) {
        sleep(timeMs - nowMs());
    }

    static void sleep(long millis) {
        try {
            Thread.sleep(Math.max(0, millis));
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }
}
