package dev.ramet.core.internal.spare;

import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.PoolInfo;
import dev.ramet.support.Changes;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The spares of one order, and the threads that are making more. Nothing slow is done under its lock. */
final class Shelf<S extends Spare> {
    private static final Logger LOG = System.getLogger(Shelf.class.getName());
    private static final Duration FIRST_RETRY = Duration.ofSeconds(1);
    private static final Duration LONGEST_RETRY = Duration.ofMinutes(1);

    private final Runnable changed;
    private final Changes changes = new Changes(this);
    private final Deque<S> ready = new ArrayDeque<>();
    private final Set<Thread> makers = new HashSet<>();

    /** Those of them whose work is no longer wanted. */
    private final Set<Thread> cancelled = new HashSet<>();

    private Order<S> order;
    private int discarding;
    private int waiters;
    private long made;
    private long hits;
    private long misses;
    private long lastUse = System.nanoTime();
    private long retryAt = lastUse;
    private Duration retryPause = FIRST_RETRY;
    private @Nullable String error;

    /** {@code changed} is told whenever there may be more to make. */
    Shelf(Order<S> order, Runnable changed) {
        this.order = order;
        this.changed = changed;
    }

    synchronized Order<S> order() {
        return order;
    }

    synchronized Optional<S> take() {
        lastUse = System.nanoTime();
        S spare = ready.poll();
        if (spare == null) {
            misses++;
        } else {
            hits++;
        }
        return Optional.ofNullable(spare);
    }

    /** Keeps those of its spares that the new order has a use for. */
    synchronized void reorder(Order<S> next) {
        if (!next.label().equals(order.label())) {
            renew();
        }
        order = next;
        lastUse = System.nanoTime();
        error = null;
        retryAt = lastUse;
        while (ready.size() > next.count()) {
            discard(ready.removeLast());
        }
        if (next.count() == 0) {
            renew();
        }
        changes.announce();
    }

    /** Gives up all that it has, and all that is being made. */
    synchronized void renew() {
        cancelled.addAll(makers);
        makers.forEach(Thread::interrupt);
        while (!ready.isEmpty()) {
            discard(ready.remove());
        }
    }

    /** Starts making what is missing, at low priority unless someone waits for it. Returns how many it started. */
    synchronized int refill(int freeMakers) {
        int allowed = waiters > 0 ? Runtime.getRuntime().availableProcessors() - makers.size() : freeMakers;
        int missing = System.nanoTime() - retryAt < 0 ? 0 : order.count() - ready.size() - makers.size();
        int starting = Math.max(0, Math.min(allowed, missing));
        Order.Maker<S> maker = order.maker();
        boolean lowPriority = waiters == 0;
        for (int count = 0; count < starting; count++) {
            makers.add(Thread.ofVirtual().name("spare maker").start(() -> make(maker, lowPriority)));
        }
        return starting;
    }

    /** Returns once it is full, or has made a shelf's worth for takers that keep emptying it. */
    synchronized void awaitFull() {
        long enough = made + order.count();
        waiters++;
        try {
            changed.run();
            changes.await(
                    () -> error != null || ((ready.size() >= order.count() || made >= enough) && discarding == 0));
        } finally {
            waiters--;
        }
        if (error != null) {
            throw new RametException(error);
        }
    }

    /** Returns once nothing is being made or discarded. */
    synchronized void awaitStill() {
        changes.await(this::isStill);
    }

    synchronized boolean isStill() {
        return makers.isEmpty() && discarding == 0;
    }

    synchronized int making() {
        return makers.size();
    }

    synchronized long lastUse() {
        return lastUse;
    }

    synchronized PoolInfo info() {
        Order.Label label = order.label();
        return new PoolInfo(
                label.kind(),
                label.kind() == PoolInfo.Kind.AUTOMATIC ? null : label.snapshot(),
                label.image(),
                label.memoryMode(),
                label.warmCommand(),
                order.count(),
                ready.size(),
                hits,
                misses,
                error);
    }

    private void make(Order.Maker<S> maker, boolean lowPriority) {
        try {
            stock(maker.make(lowPriority));
        } catch (RuntimeException | LinkageError e) {
            // A plug-in's bundle may have been replaced meanwhile. A maker that never ends its turn would block every
            // drop.
            failed(e);
        } finally {
            changed.run();
        }
    }

    private synchronized void stock(S spare) {
        if (!finishWanted() || ready.size() >= order.count()) {
            discard(spare);
            return;
        }
        ready.add(spare);
        made++;
        error = null;
        retryPause = FIRST_RETRY;
        spare.whenGone(() -> lost(spare));
    }

    private synchronized void failed(Throwable cause) {
        if (finishWanted()) {
            LOG.log(
                    Level.WARNING,
                    "cannot make a VM ahead from " + order.label().snapshot() + ": " + cause.getMessage());
            error = String.valueOf(cause.getMessage());
            backOff();
        }
    }

    /** Ends this maker's turn, and returns whether its work still counts. */
    private boolean finishWanted() {
        makers.remove(Thread.currentThread());
        changes.announce();
        return !cancelled.remove(Thread.currentThread());
    }

    private synchronized void lost(S spare) {
        if (ready.remove(spare)) {
            discard(spare);
            backOff();
        }
    }

    private void backOff() {
        retryAt = System.nanoTime() + retryPause.toNanos();
        retryPause = Duration.ofNanos(Math.min(2 * retryPause.toNanos(), LONGEST_RETRY.toNanos()));
    }

    private void discard(S spare) {
        discarding++;
        Thread.ofVirtual().name("spare's end").start(() -> {
            try {
                spare.discard();
            } finally {
                discarded();
            }
        });
    }

    private synchronized void discarded() {
        discarding--;
        changes.announce();
    }
}
