package dev.ramet.image.store.internal;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;

/**
 * Runs operations on platform threads. Merging computes for seconds on end, and on a virtual thread would keep the
 * daemon's other work off a carrier all that time.
 */
final class Workers implements AutoCloseable {
    /** The merge recurses once for each level of folders, of which a path can have 2048. */
    private static final long STACK_BYTES = 8L << 20;

    private final Set<Thread> running = ConcurrentHashMap.newKeySet();

    interface Operation<T> {
        T run() throws IOException;
    }

    /**
     * An interrupt is passed on, and takes effect here only when the operation has cleaned up.
     *
     * @param action completes "cannot " in the message of an I/O failure
     */
    <T> T run(String action, Operation<T> operation) {
        FutureTask<T> task = new FutureTask<>(() -> {
            try {
                return operation.run();
            } catch (IOException e) {
                throw Thread.currentThread().isInterrupted()
                        ? new RametException("cancelled", e)
                        : RametException.cannot(action, e);
            }
        });
        Thread worker = Thread.ofPlatform()
                .daemon()
                .name("image store")
                .stackSize(STACK_BYTES)
                .start(task);
        running.add(worker);
        join(worker);
        running.remove(worker);
        if (task.state() == Future.State.SUCCESS) {
            return task.resultNow();
        }
        if (task.exceptionNow() instanceof RuntimeException failure) {
            throw failure;
        }
        throw new RametException("cannot " + action + ": " + task.exceptionNow(), task.exceptionNow());
    }

    /** Cancels all operations and waits for them. */
    @Override
    public void close() {
        running.forEach(Thread::interrupt);
        running.forEach(Workers::join);
    }

    private static void join(Thread worker) {
        boolean interrupted = false;
        while (worker.isAlive()) {
            try {
                worker.join();
            } catch (InterruptedException e) {
                interrupted = true;
                worker.interrupt();
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
