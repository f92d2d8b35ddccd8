package dev.ramet.daemon.internal;

import java.time.Duration;
import java.util.concurrent.Semaphore;

/** Gives memory back once commands have stopped coming. Left alone, an idle JVM never collects, so never shrinks. */
final class IdleCollector implements AutoCloseable {
    private static final Duration QUIET = Duration.ofSeconds(5);

    private final Semaphore activity = new Semaphore(0);
    private final Thread thread = Thread.ofVirtual().name("idle collector").start(this::collectWhenQuiet);

    void commandEnded() {
        activity.release();
    }

    private void collectWhenQuiet() {
        try {
            while (true) {
                activity.acquire();
                do {
                    Thread.sleep(QUIET);
                } while (activity.drainPermits() > 0);
                System.gc();
            }
        } catch (InterruptedException e) {
            // Closed.
        }
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
