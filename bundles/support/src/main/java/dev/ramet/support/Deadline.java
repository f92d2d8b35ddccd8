package dev.ramet.support;

import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;

/** Closes something when time runs out, which ends any read or write that is blocked on it. */
public final class Deadline implements AutoCloseable {
    private final Thread timer;
    private volatile boolean expired;

    public Deadline(Duration limit, Closeable subject) {
        timer = Thread.ofVirtual().start(() -> {
            try {
                Thread.sleep(limit);
                expired = true;
                subject.close();
            } catch (InterruptedException | IOException e) {
                // Met in time, or already broken.
            }
        });
    }

    public boolean expired() {
        return expired;
    }

    @Override
    public void close() {
        timer.interrupt();
    }
}
