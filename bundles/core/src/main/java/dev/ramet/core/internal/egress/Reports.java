package dev.ramet.core.internal.egress;

import dev.ramet.api.service.Event;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Turns what one VM was allowed and refused into events, at a rate that lets no guest flood the log. */
final class Reports {
    private final Ration refusals;
    private final Ration admissions;

    Reports(BiConsumer<Event.Kind, String> events) {
        refusals = new Ration(Duration.ofSeconds(1), 50, what -> events.accept(Event.Kind.EGRESS_REFUSED, what));
        admissions = new Ration(Duration.ofMinutes(1), 500, what -> events.accept(Event.Kind.EGRESS_ALLOWED, what));
    }

    /** Returns {@code isAllowed}. */
    boolean report(boolean isAllowed, String what) {
        (isAllowed ? admissions : refusals).offer(what);
        return isAllowed;
    }

    /** Passes each text on once in a period, and no more than so many. */
    private static final class Ration {
        private final Duration period;
        private final int most;
        private final Consumer<String> next;
        private final Set<String> passed = new HashSet<>();
        private long since = System.nanoTime();

        Ration(Duration period, int most, Consumer<String> next) {
            this.period = period;
            this.most = most;
            this.next = next;
        }

        synchronized void offer(String text) {
            if (System.nanoTime() - since > period.toNanos()) {
                passed.clear();
                since = System.nanoTime();
            }
            if (passed.size() < most && passed.add(text)) {
                next.accept(text);
            }
        }
    }
}
