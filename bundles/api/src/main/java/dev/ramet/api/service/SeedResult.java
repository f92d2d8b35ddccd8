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
 */
public record SeedResult(
        long seed,
        Verdict verdict,
        List<Violation> violations,
        @Nullable String error,
        List<Fault> faults,
        long freshMs,
        long tookMs,
        Path manifest) {
    /** From the best to the worst. */
    public enum Verdict {
        PASS,
        /** Nothing was violated, but the run put nothing to the test. */
        INCONCLUSIVE,
        VIOLATED,
        ERROR
    }

    /** The property is a check's name, or one of those that every run has. */
    public record Violation(String property, String message) {}
}
