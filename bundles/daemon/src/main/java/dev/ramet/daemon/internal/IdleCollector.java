package dev.ramet.daemon.internal;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** Gives memory back once work has stopped. Left alone, an idle JVM never collects, so never shrinks. */
final class IdleCollector implements AutoCloseable {
    private static final Duration QUIET = Duration.ofSeconds(5);

    private static final long TRICKLE_BYTES = 1 << 20;

    private final AtomicBoolean commanded = new AtomicBoolean();
    private final Thread thread = Thread.ofVirtual().name("idle collector").start(this::collectWhenQuiet);

    void commandEnded() {
        commanded.set(true);
    }

    /** Work that is no command, such as serving a shared folder, shows in the heap. */
    private void collectWhenQuiet() {
        Runtime heap = Runtime.getRuntime();
        boolean due = false;
        try {
            while (true) {
                long free = heap.freeMemory();
                Thread.sleep(QUIET);
                if (commanded.getAndSet(false) || Math.abs(heap.freeMemory() - free) > TRICKLE_BYTES) {
                    due = true;
                } else if (due) {
                    System.gc();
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
