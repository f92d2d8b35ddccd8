package dev.ramet.simulation.internal.report;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.service.SeedResult;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.support.StoredFormat;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that it takes to run a seed again, and what came of this run.
 *
 * @param error why the harness failed, if it did
 * @param untested why the run put nothing to the test, if it did not
 * @param faults when each really held
 */
public record RunManifest(
        Subject subject,
        Plan plan,
        List<SeedResult.Violation> violations,
        @Nullable String error,
        @Nullable String untested,
        List<Span> faults,
        List<Span> phases,
        long freshMs,
        long tookMs) {
    static final StoredFormat<RunManifest> FORMAT = StoredFormat.first("run's manifest", RunManifest.class);

    /**
     * What was run.
     *
     * @param file relative to the manifest's folder
     * @param digest of the file's {@code x-ramet-sim}
     * @param pinned whether the user chose the snapshot
     */
    public record Subject(String name, String file, String digest, String snapshot, boolean pinned, String memoryMode) {
        public Subject {
            Stream.of(name, file, digest, snapshot, memoryMode).forEach(Objects::requireNonNull);
        }
    }

    /** A stretch of the run's time. */
    public record Span(String name, String detail, long startMs, long endMs) {}

    public RunManifest {
        requireNonNull(subject);
        requireNonNull(plan);
        violations = List.copyOf(violations);
        faults = List.copyOf(faults);
        phases = List.copyOf(phases);
    }

    public SeedResult result(Path file) {
        SeedResult.Verdict verdict = SeedResult.Verdict.PASS;
        String why = error;
        if (error != null) {
            verdict = SeedResult.Verdict.ERROR;
        } else if (!violations.isEmpty()) {
            verdict = SeedResult.Verdict.VIOLATED;
        } else if (untested != null) {
            verdict = SeedResult.Verdict.INCONCLUSIVE;
            why = untested;
        }
        return new SeedResult(plan.seed(), verdict, violations, why, plan.faults(), freshMs, tookMs, file);
    }
}
