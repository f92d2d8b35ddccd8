package dev.ramet.simulation.internal.report;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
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
 * @param passed the checks and built-in properties that held
 * @param assertions those in the system's own code
 * @param digest of an exact run's history, logs and final memory; null for any other run
 */
public record RunManifest(
        Subject subject,
        Plan plan,
        List<SeedResult.Violation> violations,
        List<String> passed,
        List<Assertion> assertions,
        @Nullable String digest,
        @Nullable String error,
        @Nullable String untested,
        List<Span> faults,
        List<Span> phases,
        long freshMs,
        long tookMs) {
    static final StoredFormat<RunManifest> FORMAT =
            new StoredFormat<>("run's manifest", RunManifest.class, false, List.of(RunManifest::addExactFields));

    /**
     * What was run.
     *
     * @param file relative to the manifest's folder
     * @param digest of the file's {@code x-ramet-sim}
     * @param pinned whether the user chose the snapshot
     * @param exact the id of an exact run's snapshot; null for any other run
     */
    public record Subject(
            String name,
            String file,
            String digest,
            String snapshot,
            boolean pinned,
            String memoryMode,
            @Nullable String exact) {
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
        passed = List.copyOf(passed);
        assertions = List.copyOf(assertions);
        faults = List.copyOf(faults);
        phases = List.copyOf(phases);
    }

    /** For a seed that the harness could not begin. */
    public static RunManifest neverRun(Subject subject, Plan plan, String why) {
        return new RunManifest(
                subject, plan, List.of(), List.of(), List.of(), null, why, null, List.of(), List.of(), 0, 0);
    }

    /** The same run, as another host knows its file and snapshot. */
    public RunManifest withSubject(Subject here) {
        return new RunManifest(
                here, plan, violations, passed, assertions, digest, error, untested, faults, phases, freshMs, tookMs);
    }

    /** The same run, of which the harness has found that it cannot be trusted. */
    public RunManifest withError(String why) {
        return new RunManifest(
                subject, plan, violations, passed, assertions, digest, why, untested, faults, phases, freshMs, tookMs);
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
        return new SeedResult(
                plan.seed(),
                verdict,
                violations,
                why,
                plan.legs().flatMap(leg -> leg.faults().stream()).toList(),
                freshMs,
                tookMs,
                file,
                digest);
    }

    private static void addExactFields(ObjectNode formatOne) {
        formatOne.putArray("passed");
        formatOne.putArray("assertions");
        formatOne.withObjectProperty("plan").putArray("branches");
        formatOne.path("violations").forEach(violation -> ((ObjectNode) violation).putArray("operations"));
    }
}
