package dev.ramet.simulation.internal.exact;

import dev.ramet.api.exact.ExactMachine;
import dev.ramet.api.exact.ExactSnapshot;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.file.SimFile;
import dev.ramet.simulation.internal.report.RunManifest;
import dev.ramet.simulation.internal.run.Harness;
import dev.ramet.simulation.internal.run.WorldTls;
import java.nio.file.Path;
import java.util.Objects;

/** A file with the exact snapshot from which its runs start. */
public record ExactSystem(Harness harness, SimFile file, ExactSnapshot snapshot, WorldTls tls) {
    public static ExactSystem of(Harness harness, SimFile file, ExactSnapshot snapshot) {
        WorldTls.Stored stored =
                Objects.requireNonNullElse(ExactRun.Prepared.of(snapshot).tls(), WorldTls.Stored.NONE);
        return new ExactSystem(
                harness,
                file,
                snapshot,
                WorldTls.of(harness, file.scenario(), snapshot.info().name(), stored));
    }

    public String tag() {
        return snapshot.info().name();
    }

    /** Only a cancellation, or a machine that cannot be started, throws. */
    public ExactOutcome once(Plan plan, RunManifest.Subject subject) {
        try (ExactMachine machine = restore();
                ExactRun run = begin(plan, new Tape(machine))) {
            run.trial.attempt(() -> run.exercise(ExactRun.Observer.NONE));
            return run.outcome(subject, !run.trial.hasError());
        }
    }

    /** A run that violates a property is repeated in any case, and its snapshot is kept for its replays. */
    public ExactOutcome proven(Plan plan, RunManifest.Subject subject, boolean repeatAnyway) {
        ExactOutcome first = once(plan, subject);
        boolean violated = !first.manifest().violations().isEmpty();
        if (first.manifest().error() != null || !(violated || repeatAnyway)) {
            return first;
        }
        if (violated) {
            harness.machines().keep(tag());
        }
        return once(plan, subject).against(first.manifest().digest(), first.trace());
    }

    /** For a stored run of this snapshot and file, whose digest it must have. */
    public ExactOutcome repeated(RunManifest earlier, Path itsFolder, RunManifest.Subject subject) {
        return once(earlier.plan(), subject).against(earlier.digest(), ExactOutcome.traceIn(itsFolder));
    }

    ExactMachine restore() {
        return harness.machines().restore(tag());
    }

    ExactRun begin(Plan plan, Tape tape) {
        return new ExactRun(harness, file, ExactRun.Prepared.of(snapshot), tls, plan, tape);
    }
}
