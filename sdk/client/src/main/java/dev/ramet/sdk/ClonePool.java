package dev.ramet.sdk;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** Readies the next clones while the last ones are used. It can be shared between threads. */
public final class ClonePool implements AutoCloseable {
    private final Snapshot snapshot;
    private final Consumer<Clone> warm;
    private final Deque<Future<Clone>> ahead = new ArrayDeque<>();
    private boolean closed;

    ClonePool(Snapshot snapshot, int ready, Consumer<Clone> warm) {
        this.snapshot = snapshot;
        this.warm = warm;
        for (int count = 0; count < ready; count++) {
            ahead.add(Ramet.inBackground(this::make));
        }
    }

    /** No clone is handed out twice. The caller closes it. */
    public Clone take() {
        Future<Clone> next;
        synchronized (this) {
            if (closed) {
                throw new IllegalStateException("the pool is closed");
            }
            ahead.add(Ramet.inBackground(this::make));
            next = ahead.remove();
        }
        return await(next);
    }

    /** Removes the clones that nobody took. */
    @Override
    public synchronized void close() {
        closed = true;
        while (!ahead.isEmpty()) {
            await(ahead.remove()).close();
        }
    }

    private Clone make() {
        Clone clone = snapshot.newClone();
        try {
            clone.lookUpPorts();
            warm.accept(clone);
            return clone;
        } catch (RuntimeException e) {
            clone.close();
            throw e;
        }
    }

    private static Clone await(Future<Clone> clone) {
        try {
            return clone.get();
        } catch (ExecutionException e) {
            throw new RametFailure("no clone could be made: " + e.getCause(), e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RametFailure("interrupted", e);
        }
    }
}
