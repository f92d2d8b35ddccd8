package dev.ramet.support;

import dev.ramet.api.RametException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Lets threads take turns. A thread may nest its own, and an interrupt cancels the wait for one. */
public final class Mutex {
    private final ReentrantLock lock = new ReentrantLock();

    public <T> T get(Supplier<T> work) {
        try {
            lock.lockInterruptibly();
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }

    public void run(Runnable work) {
        get(() -> {
            work.run();
            return true;
        });
    }
}
