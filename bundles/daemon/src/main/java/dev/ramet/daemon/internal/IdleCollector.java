package dev.ramet.daemon.internal;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** Gives memory back once work has stopped. Left alone, an idle JVM never collects, so never shrinks. */
final class IdleCollector implements AutoCloseable {
    private static final Duration QUIET = Duration.ofSeconds(5);

    private static final long GROWTH_BYTES = 16 << 20;
    private static final long TRICKLE_BYTES = 1 << 20;

    private final AtomicBoolean commanded = new AtomicBoolean();
    private final Thread thread = Thread.ofVirtual().name("idle collector").start(this::collectWhenQuiet);

    void commandEnded() {
        commanded.set(true);
    }

    /** Work that is no command, such as serving a shared folder, shows as a heap that has grown. */
    private void collectWhenQuiet() {
        Runtime heap = Runtime.getRuntime();
        long collected = heap.totalMemory();
        boolean due = false;
        try {
            while (true) {
                long free = heap.freeMemory();
                Thread.sleep(QUIET);
                if (commanded.getAndSet(false)) {
                    due = true;
                } else if (due
                        || (heap.totalMemory() > collected + GROWTH_BYTES
                                && Math.abs(heap.freeMemory() - free) < TRICKLE_BYTES)) {
                    System.gc();
                    collected = heap.totalMemory();
                    due = false;
                }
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
