package dev.ramet.e2b.internal.sandbox;

import dev.ramet.support.Terms;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Has each sandbox settled: once as the daemon starts, and then whenever something is due. */
final class Reaper implements AutoCloseable {
    private static final Logger LOG = System.getLogger(Reaper.class.getName());
    private static final Duration AFTER_FAILURE = Duration.ofSeconds(30);

    /** A sleep does not count the time for which the host was suspended. */
    private static final Duration LONGEST_SLEEP = Duration.ofMinutes(1);

    private final SandboxStore store;
    private final Consumer<String> settle;
    private final Semaphore changes = new Semaphore(0);
    private final Set<String> busy = ConcurrentHashMap.newKeySet();
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

    Reaper(SandboxStore store, Consumer<String> settle) {
        this.store = store;
        this.settle = settle;
    }

    void start() {
        store.all().forEach(this::begin);
        threads.execute(this::watch);
    }

    void wake() {
        changes.release();
    }

    @Override
    public void close() {
        threads.shutdownNow();
        threads.close();
    }

    private void watch() {
        try {
            while (true) {
                changes.drainPermits();
                Instant now = Instant.now();
                Instant next = now.plus(LONGEST_SLEEP);
                for (Sandbox sandbox : store.all()) {
                    Instant due = dueTime(sandbox);
                    if (!due.isAfter(now)) {
                        begin(sandbox);
                    } else if (due.isBefore(next)) {
                        next = due;
                    }
                }
                Thread.sleep(Terms.POLL);
                var _ = changes.tryAcquire(Duration.between(Instant.now(), next).toMillis(), TimeUnit.MILLISECONDS);
            }
        } catch (InterruptedException | RejectedExecutionException e) {
            // Closed.
        }
    }

    /** One that is between two phases is due at once. As a rule a request holds it, and leaves nothing to do. */
    private static Instant dueTime(Sandbox sandbox) {
        return switch (sandbox.phase()) {
            case STARTING, PAUSING, ENDING -> Instant.MIN;
            case RUNNING -> sandbox.ends();
            case PAUSED -> sandbox.expires();
        };
    }

    private void begin(Sandbox sandbox) {
        if (busy.add(sandbox.id())) {
            threads.execute(() -> {
                try {
                    while (!trySettling(sandbox.id())) {
                        Thread.sleep(AFTER_FAILURE);
                    }
                } catch (InterruptedException e) {
                    // Closed.
                } finally {
                    busy.remove(sandbox.id());
                    wake();
                }
            });
        }
    }

    private boolean trySettling(String id) {
        try {
            settle.accept(id);
            return true;
        } catch (RuntimeException e) {
            LOG.log(Level.WARNING, "cannot pause or remove the sandbox " + id + ": " + e.getMessage());
            return false;
        }
    }
}
