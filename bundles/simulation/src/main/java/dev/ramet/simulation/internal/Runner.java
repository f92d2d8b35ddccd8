package dev.ramet.simulation.internal;

import dev.ramet.api.service.SeedResult;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.file.SimFile;
import dev.ramet.simulation.internal.report.RunFolder;
import dev.ramet.simulation.internal.report.RunManifest;
import dev.ramet.simulation.internal.run.Harness;
import dev.ramet.simulation.internal.run.SeedRun;
import dev.ramet.support.Digests;
import dev.ramet.support.RawText;
import java.util.List;

/** Runs plans on one file's snapshot. */
record Runner(Harness harness, SimFile file, String snapshot, boolean pinned, String memoryMode) {
    RunManifest.Subject subject(RunFolder folder) {
        return new RunManifest.Subject(
                file.system().name(),
                folder.path().relativize(file.path()).toString(),
                Digests.of(RawText.encode(file.text())),
                snapshot,
                pinned,
                memoryMode);
    }

    SeedResult run(Plan plan, RunFolder folder) {
        return new SeedRun(harness, file, plan).run(subject(folder), folder).result(folder.manifest());
    }

    /** With a report of its own. */
    SeedResult runAlone(Plan plan, RunFolder folder) {
        SeedResult result = run(plan, folder);
        folder.report(file.system().name(), List.of(result));
        return result;
    }

    void say(String line) {
        harness.caller().progress().notice(line);
    }
}
