package dev.ramet.simulation.internal;

import dev.ramet.api.service.SeedResult;
import dev.ramet.simulation.internal.exact.ExactSystem;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.file.SimFile;
import dev.ramet.simulation.internal.report.RunFolder;
import dev.ramet.simulation.internal.report.RunManifest;
import dev.ramet.simulation.internal.run.Harness;
import dev.ramet.simulation.internal.run.SeedRun;
import dev.ramet.simulation.internal.run.WorldTls;
import dev.ramet.support.Digests;
import dev.ramet.support.RawText;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs plans on one file's snapshot: of VMs, or with an exact system, of one machine. */
record Runner(
        Harness harness,
        SimFile file,
        String snapshot,
        boolean pinned,
        String memoryMode,
        WorldTls tls,
        @Nullable ExactSystem exact) {
    RunManifest.Subject subject(RunFolder folder) {
        return new RunManifest.Subject(
                file.system().name(),
                folder.path().relativize(file.path()).toString(),
                Digests.of(RawText.encode(file.text())),
                snapshot,
                pinned,
                memoryMode,
                exact == null ? null : exact.snapshot().id());
    }

    /** An exact run is repeated if it violates a property, or if that is asked for. */
    SeedResult run(Plan plan, RunFolder folder, boolean repeat) {
        return exact == null
                ? once(plan, folder)
                : exact.proven(plan, subject(folder), repeat).store(folder);
    }

    SeedResult once(Plan plan, RunFolder folder) {
        return exact == null
                ? new SeedRun(harness, file, tls, plan).run(subject(folder), folder)
                : exact.once(plan, subject(folder)).store(folder);
    }

    /** Whether that run had this snapshot and this scenario. */
    boolean isAsIn(RunManifest.Subject earlier) {
        return earlier.digest().equals(Digests.of(RawText.encode(file.text())))
                && (exact == null
                        ? snapshot.equals(earlier.snapshot())
                        : exact.snapshot().id().equals(earlier.exact()));
    }

    /** Runs a stored plan again, and writes a report of its own. An exact run must have the digest that it had. */
    SeedResult replay(RunManifest earlier, Path itsFolder) {
        RunFolder folder = new RunFolder(itsFolder.resolve("replay"));
        SeedResult result = exact != null && earlier.digest() != null && isAsIn(earlier.subject())
                ? exact.repeated(earlier, itsFolder, subject(folder)).store(folder)
                : run(earlier.plan(), folder, false);
        folder.report(file.system().name(), List.of(result));
        return result;
    }

    void say(String line) {
        harness.caller().progress().notice(line);
    }
}
