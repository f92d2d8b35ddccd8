package dev.ramet.simulation.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.service.SeedResult;
import dev.ramet.api.sim.Fault;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.report.RunFolder;
import dev.ramet.simulation.internal.report.RunManifest;
import dev.ramet.support.Folders;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Cuts a failing run's faults, and an exact one's operations too. The folder {@code shrunk} beside its manifest ends up with the
 * smallest run that failed.
 */
record ShrinkRun(Runner runner, RunManifest original, Path manifest, int tries) {
    SeedResult run() {
        RunFolder best = new RunFolder(manifest.resolveSibling("shrunk"));
        RunFolder attempt = new RunFolder(manifest.resolveSibling(".shrinking"));
        try (Undo afterwards = new Undo()) {
            afterwards.add(() -> Folders.delete(attempt.path()));
            List<Record> all = original.plan()
                    .legs()
                    .flatMap(leg -> Stream.<Record>concat(
                            leg.faults().stream(), isExact() ? leg.operations().stream() : Stream.empty()))
                    .toList();
            List<Record> needed = Shrinker.shrink(all, kept -> fails(kept, attempt, best));
            if (needed.size() == all.size() && !fails(all, attempt, best)) {
                throw new RametException("the violation of %s did not come back".formatted(property())
                        + (isExact()
                                ? ""
                                : " in %d tries; thread timing is not replayed, so try more with --tries, or use --exact"
                                        .formatted(tries)));
            }
            SeedResult result = isExact()
                    ? runner.run(planWith(needed), best, true)
                    : RunFolder.read(best.manifest()).result(best.manifest());
            best.report(original.subject().name(), List.of(result));
            RunFolder.reportAgain(manifest).ifPresent(page -> runner.say("It is in " + page));
            return result;
        }
    }

    private boolean isExact() {
        return runner.exact() != null;
    }

    private Plan planWith(List<Record> kept) {
        Set<Record> wanted = Set.copyOf(kept);
        return original.plan().keeping(part -> wanted.contains(part) || !(isExact() || part instanceof Fault));
    }

    private boolean fails(List<Record> kept, RunFolder attempt, RunFolder best) {
        for (int left = isExact() ? 1 : tries; left > 0; left--) {
            SeedResult result = runner.once(planWith(kept), attempt);
            // A check may well refuse a history from which operations are missing.
            if (result.verdict() == SeedResult.Verdict.ERROR && !isExact()) {
                throw new RametException(String.valueOf(result.error()));
            }
            boolean again = result.verdict() == SeedResult.Verdict.VIOLATED
                    && result.violations().stream()
                            .anyMatch(violation -> violation.property().equals(property()));
            runner.say("With %s%s: %s"
                    .formatted(
                            isExact() ? kept.size() - result.faults().size() + " operations and " : "",
                            result.faults().isEmpty()
                                    ? "no faults"
                                    : result.faults().stream().map(Fault::label).collect(Collectors.joining(", ")),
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
