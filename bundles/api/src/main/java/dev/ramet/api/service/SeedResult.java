package dev.ramet.api.service;

import dev.ramet.api.sim.Fault;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a run of one seed came to.
 *
 * @param error why the harness failed, or why the run is inconclusive
 * @param freshMs how long its system took to clone
 * @param digest of an exact run's history, logs and final memory; null for any other run
 */
public record SeedResult(
        long seed,
        Verdict verdict,
        List<Violation> violations,
        @Nullable String error,
        List<Fault> faults,
        long freshMs,
        long tookMs,
        Path manifest,
        @Nullable String digest) {
    /** From the best to the worst. */
    public enum Verdict {
        PASS,
        /** Nothing was violated, but the run put nothing to the test. */
        INCONCLUSIVE,
        VIOLATED,
        ERROR
    }

    /**
     * A property that did not hold.
     *
     * @param property a check's name, an assertion's message, or one of those that every run has
     * @param operations those that broke it, as far as that is known
     */
    public record Violation(String property, String message, List<OperationId> operations) {
        public Violation {
            operations = List.copyOf(operations);
        }

        /** One that no operation is known to have caused. */
        public Violation(String property, String message) {
            this(property, message, List.of());
        }
    }

    /** Names an operation of the history. The id is as text, whatever its type there. */
    public record OperationId(String driver, String id) {}
}
