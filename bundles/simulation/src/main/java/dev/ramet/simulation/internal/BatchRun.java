package dev.ramet.simulation.internal;

import dev.ramet.api.service.SeedResult;
import dev.ramet.simulation.internal.cluster.Parcels;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.report.RunFolder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * One pod's seeds. A violation is pushed at once, and a pod that takes this one's place begins with what was pushed. So no second
 * run, which might pass, can take a violation back.
 *
 * @param reference where the results go
 */
record BatchRun(Runner runner, Parcels parcels, String reference, Path out) {
    void run(List<Long> seeds) {
        parcels.pinned(reference).ifPresent(earlier -> parcels.pullResults(earlier, out));
        for (int index = 0; index < seeds.size(); index++) {
            long seed = seeds.get(index);
            RunFolder folder = RunFolder.ofSeed(out, seed);
            if (!Files.exists(folder.manifest())) {
                SeedResult result =
                        runner.run(Plan.of(runner.file().scenario(), seed), folder, SweepRun.isRepeated(index));
                runner.say(SweepRun.line(result, index + 1, seeds.size()));
                if (result.verdict() == SeedResult.Verdict.VIOLATED || index == seeds.size() - 1) {
                    parcels.pushResults(out, reference);
                }
            }
        }
    }
}
