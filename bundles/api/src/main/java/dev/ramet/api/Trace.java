package dev.ramet.api;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Where the time of one request went. Core and plug-ins mark the end of each step; untraced, that costs nothing. */
public final class Trace {
    private static final ScopedValue<Trace> CURRENT = ScopedValue.newInstance();

    /** A step, and the parts of it that were timed elsewhere, as by the guest. */
    public record Phase(String name, Duration took, List<Phase> parts) {
        public Phase {
            parts = List.copyOf(parts);
        }
    }

    private final List<Phase> phases = new ArrayList<>();
    private long lastMark;

    /** Its first phase begins at this reading of {@link System#nanoTime}. */
    public Trace(long beganNanos) {
        lastMark = beganNanos;
    }

    public static boolean isOn() {
        return CURRENT.isBound();
    }

    /** Names what this thread's request has done since its last mark. */
    public static void mark(String name) {
        mark(name, List.of());
    }

    public static void mark(String name, List<Phase> parts) {
        if (isOn()) {
            CURRENT.get().add(name, parts);
        }
    }

    /** Lets work on another thread add to this thread's trace. */
    public static Runnable carriedInto(Runnable work) {
        if (!isOn()) {
            return work;
        }
        ScopedValue.Carrier traced = ScopedValue.where(CURRENT, CURRENT.get());
        return () -> traced.run(work);
    }

    /** Collects the marks that the work makes on this thread. */
    public <T extends @Nullable Object> T follow(Supplier<T> work) {
        return ScopedValue.where(CURRENT, this).call(work::get);
    }

    public synchronized List<Phase> phases() {
        return List.copyOf(phases);
    }

    private synchronized void add(String name, List<Phase> parts) {
        long now = System.nanoTime();
        phases.add(new Phase(name, Duration.ofNanos(now - lastMark), parts));
        lastMark = now;
    }
}
