package dev.ramet.simulation.internal.exact;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.simulation.internal.run.Clock;
import dev.ramet.support.Uninterruptible;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The exact machine's time. The harness's lanes are threads, but only one runs at a time, in an order that follows from the
 * machine's turns alone. The machine runs when all of them wait. So the harness is as repeatable as the machine.
 */
final class VirtualClock implements Clock {
    private static final long NANOS_PER_MS = 1_000_000;

    private final Set<Lane> lanes = new LinkedHashSet<>();
    private final Semaphore yielded = new Semaphore(0);
    private @Nullable Lane current;
    private @Nullable Throwable failure;
    private long nanos;
    private long zeroNanos;
    private boolean restarted;

    private final class Lane {
        final Semaphore resumed = new Semaphore(0);
        final Thread thread;
        BooleanSupplier condition = () -> true;
        long untilMs = NEVER;

        Lane(Runnable work) {
            lanes.add(this);
            thread = Thread.ofVirtual().name("simulation lane").start(() -> run(work));
        }

        private void run(Runnable work) {
            try {
                acquire(resumed);
                work.run();
            } catch (RuntimeException | Error e) {
                failure = e;
            } finally {
                lanes.remove(this);
                yielded.release();
            }
        }

        boolean hasEnded() {
            return !lanes.contains(this);
        }
    }

    VirtualClock(long nanos) {
        advance(nanos);
        zeroNanos = nanos;
    }

    /**
     * Runs the work as the first lane, and cancels any others once that has ended.
     *
     * @param machine runs the machine until at most the given time, and calls {@link #advance}
     */
    void run(Runnable work, LongConsumer machine) {
        try {
            for (Lane first = new Lane(work); !first.hasEnded(); ) {
                current = lanes.stream()
                        .filter(lane -> lane.untilMs <= nowMs() || lane.condition.getAsBoolean())
                        .findFirst()
                        .orElse(null);
                if (current == null) {
                    long soonest =
                            lanes.stream().mapToLong(lane -> lane.untilMs).min().orElseThrow();
                    machine.accept(soonest == NEVER ? NEVER : zeroNanos + soonest * NANOS_PER_MS);
                } else {
                    current.resumed.release();
                    acquire(yielded);
                }
                if (failure != null) {
                    throw failure instanceof RuntimeException cause ? cause : new IllegalStateException(failure);
                }
            }
        } finally {
            Uninterruptible.run(this::cancelAll);
        }
    }

    /** One at a time, as they ran. */
    private void cancelAll() {
        Optional.ofNullable(current).ifPresent(VirtualClock::cancel);
        List.copyOf(lanes).forEach(VirtualClock::cancel);
    }

    private static void cancel(Lane lane) {
        lane.thread.interrupt();
        try {
            lane.thread.join();
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    void advance(long machineNanos) {
        nanos = machineNanos;
    }

    /** A lane that nobody waits for. */
    void inBackground(Runnable work) {
        var _ = new Lane(work);
    }

    /** Whether the drivers have begun. */
    boolean hasRestarted() {
        return restarted;
    }

    /** The machine's own time at zero. */
    long zeroNanos() {
        return zeroNanos;
    }

    long nowNanos() {
        return nanos - zeroNanos;
    }

    long machineMs() {
        return nanos / NANOS_PER_MS;
    }

    @Override
    public void restart() {
        zeroNanos = machineMs() * NANOS_PER_MS;
        restarted = true;
    }

    @Override
    public long nowMs() {
        return nowNanos() / NANOS_PER_MS;
    }

    @Override
    public boolean await(BooleanSupplier condition, long untilMs) {
        if (!condition.getAsBoolean() && nowMs() < untilMs) {
            Lane own = requireNonNull(current);
            own.condition = condition;
            own.untilMs = untilMs;
            yielded.release();
            acquire(own.resumed);
        }
        return condition.getAsBoolean();
    }

    @Override
    public void announce() {
        // Every condition is looked at after every step.
    }

    @Override
    public void inParallel(List<Runnable> work) {
        List<Lane> started = work.stream().map(Lane::new).toList();
        await(() -> started.stream().allMatch(Lane::hasEnded), NEVER);
    }

    private static void acquire(Semaphore semaphore) {
        try {
            semaphore.acquire();
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }
}
