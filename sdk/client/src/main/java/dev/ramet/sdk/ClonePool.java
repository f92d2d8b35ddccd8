package dev.ramet.sdk;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** Readies the next clones while the last ones are used. It can be shared between threads. */
public final class ClonePool implements AutoCloseable {
    private static final int MOST_LEAVING = 4;

    private final Snapshot snapshot;
    private final Consumer<Clone> warm;
    private final Deque<Future<Clone>> ahead = new ArrayDeque<>();
    private final Deque<Future<?>> leaving = new ArrayDeque<>();
    private boolean closed;

    ClonePool(Snapshot snapshot, int ready, Consumer<Clone> warm) {
        this.snapshot = snapshot;
        this.warm = warm;
        for (int count = 0; count < ready; count++) {
            ahead.add(Ramet.inBackground(this::make));
        }
    }

    /** No clone is handed out twice. The caller closes or {@linkplain #discard discards} it. */
    public Clone take() {
        Future<Clone> next;
        synchronized (this) {
            if (closed) {
                throw new IllegalStateException("the pool is closed");
            }
            ahead.add(Ramet.inBackground(this::make));
            next = ahead.remove();
        }
        return await(next, "made");
    }

    /** Closes a clone while the caller goes on. If that fails, a later call says so. */
    public void discard(Clone used) {
        Future<?> due;
        synchronized (this) {
            leaving.add(Ramet.inBackground(() -> {
                used.close();
                return used;
            }));
            if (!closed && leaving.size() <= MOST_LEAVING) {
                return;
            }
            due = leaving.remove();
        }
        await(due, "removed");
    }

    /** Removes the clones that nobody took, and waits until the discarded ones have gone. */
    @Override
    public synchronized void close() {
        closed = true;
        for (Future<Clone> unused : ahead) {
            leaving.add(Ramet.inBackground(() -> removeIfMade(unused)));
        }
        ahead.clear();
        RametFailure first = null;
        while (!leaving.isEmpty()) {
            try {
                await(leaving.remove(), "removed");
            } catch (RametFailure e) {
                first = first == null ? e : first;
            }
        }
        if (first != null) {
            throw first;
        }
    }

    private Clone make() {
        Clone clone = snapshot.newClone();
        try {
            warm.accept(clone);
            return clone;
        } catch (RuntimeException | Error e) {
            clone.close();
            throw e;
        }
    }

    /** A clone that nobody took, and that could not be made, has left nothing and concerns nobody. */
    private static boolean removeIfMade(Future<Clone> unused) throws InterruptedException {
        try {
            unused.get().close();
            return true;
        } catch (ExecutionException e) {
            return false;
        }
    }

    private static <T> T await(Future<T> clone, String done) {
        try {
            return clone.get();
        } catch (ExecutionException e) {
            throw new RametFailure("a clone could not be " + done + ": " + e.getCause(), e.getCause());
        } catch (InterruptedException e) {
            throw RametFailure.interrupted(e);
        }
    }
}
