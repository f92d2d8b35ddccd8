package dev.ramet.simulation.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.service.SeedResult;
import dev.ramet.api.sim.Fault;
import dev.ramet.simulation.internal.report.RunFolder;
import dev.ramet.simulation.internal.report.RunManifest;
import dev.ramet.support.Folders;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** Cuts a failing run's faults. The folder {@code shrunk} beside its manifest ends up with the smallest run that failed. */
record ShrinkRun(Runner runner, RunManifest original, Path manifest, int tries) {
    SeedResult run() {
        RunFolder best = new RunFolder(manifest.resolveSibling("shrunk"));
        RunFolder attempt = new RunFolder(manifest.resolveSibling(".shrinking"));
        try (Undo afterwards = new Undo()) {
            afterwards.add(() -> Folders.delete(attempt.path()));
            List<Fault> all = original.plan().faults();
            if (Shrinker.shrink(all, faults -> fails(faults, attempt, best)).size() == all.size()
                    && !fails(all, attempt, best)) {
                throw new RametException(
                        "the violation of %s did not come back in %d tries; thread timing is not replayed, so try more with --tries"
                                .formatted(property(), tries));
            }
            SeedResult result = RunFolder.read(best.manifest()).result(best.manifest());
            best.report(original.subject().name(), List.of(result));
            return result;
        }
    }

    private boolean fails(List<Fault> faults, RunFolder attempt, RunFolder best) {
        for (int left = tries; left > 0; left--) {
            SeedResult result = runner.run(original.plan().with(faults), attempt);
            if (result.verdict() == SeedResult.Verdict.ERROR) {
                throw new RametException(String.valueOf(result.error()));
            }
            boolean again = result.violations().stream()
                    .anyMatch(violation -> violation.property().equals(property()));
            runner.say("With %s: %s"
                    .formatted(
                            faults.isEmpty()
                                    ? "no faults"
                                    : faults.stream().map(Fault::label).collect(Collectors.joining(", ")),
                            again ? "violated" : "not violated"));
            if (again) {
                try {
                    Folders.delete(best.path());
                    Files.move(attempt.path(), best.path());
                    return true;
                } catch (IOException e) {
                    throw RametException.cannot("keep the run in " + best.path(), e);
                }
            }
        }
        return false;
    }

    private String property() {
        return original.violations().getFirst().property();
    }
}
