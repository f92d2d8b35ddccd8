package dev.ramet.benchmark.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupSnapshotInfo;
import dev.ramet.api.service.SeedResult;
import dev.ramet.api.service.Simulations;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.Resources;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What exact runs cost and find, on small systems of BusyBox with planted bugs. */
record ExactBench(Rig rig, Path folder, int runs) {
    private static final String ENGINE = "qemu, exact";
    private static final List<String> FILES = List.of("busy", "leases", "race", "steps");
    private static final int RACE_SEEDS = 200;
    private static final int SEARCHES = 5;
    private static final int BLIND_BATCH = 10;

    /** Blind seeds are given up once they have used this many times the search's processor time. */
    private static final int BLIND_PATIENCE = 10;

    static List<Report> measure(Rig rig, int runs) {
        try (Undo cleanUp = new Undo()) {
            Path folder = Rig.newFolder(cleanUp);
            for (String name : FILES) {
                Files.write(folder.resolve(name + ".yaml"), Resources.read(ExactBench.class, name + ".yaml"));
            }
            ExactBench bench = new ExactBench(rig, folder, Math.min(runs, SEARCHES));
            cleanUp.add(bench::removeSnapshots);
            return Stream.of(bench.busy(), bench.waiting(), bench.race(), List.of(bench.search()))
                    .flatMap(List::stream)
                    .map(report -> report.on(ENGINE))
                    .toList();
        } catch (IOException e) {
            throw RametException.cannot("write the simulations' files", e);
        }
    }

    /** By replays, since a sweep runs its first seed twice. */
    private List<Report> busy() {
        rig.say("Timing a busy seed, exact and emulated");
        Path exact = sweep("busy", true, 1, 1).getFirst().manifest();
        Path emulated = sweep("busy", false, 1, 1).getFirst().manifest();
        Samples ours = new Samples();
        Samples baseline = new Samples();
        for (int run = 0; run < runs; run++) {
            ours.add(processorTime(() -> replay(exact)));
            baseline.add(processorTime(() -> replay(emulated)));
        }
        return List.of(Report.timed("processor time of a busy exact seed", ours, "the same seed, emulated", baseline)
                .atMost(1.5));
    }

    private List<Report> waiting() {
        rig.say("Timing ten minutes of leases and timeouts");
        Samples wall = new Samples();
        for (SeedResult seed : sweep("leases", true, 1, runs)) {
            wall.time(() -> replay(seed.manifest()));
        }
        return List.of(Report.ratio("a scenario that mostly waits", wall.median(), "ms", "its own time", (double)
                        Duration.ofMinutes(10).toMillis())
                .atMost(0.1));
    }

    private List<Report> race() {
        rig.say("Running " + RACE_SEEDS + " seeds of a narrow race, exact and not");
        double ordinary = 100.0 * violated(sweep("race", false, 1, RACE_SEEDS)).size() / RACE_SEEDS;
        List<SeedResult> found = violated(sweep("race", true, 1, RACE_SEEDS));
        long again = found.isEmpty()
                ? 0
                : violated(Stream.generate(() -> replay(found.getFirst().manifest()))
                                .limit(20)
                                .toList())
                        .size();
        return List.of(
                Report.amount("ordinary seeds that show a narrow race", ordinary, "%")
                        .within("under 5 %", ordinary < 5)
                        .on("the default"),
                Report.amount("exact seeds that show it", 100.0 * found.size() / RACE_SEEDS, "%")
                        .within("some", !found.isEmpty()),
                Report.amount("replays of the first that show it", (double) again, "of 20")
                        .within("all", again == 20));
    }

    private Report search() {
        rig.say("Searching for four rare steps, by exploring and by blind seeds");
        simulations().prepareExact(file("steps"), rig.quietCaller());
        Samples explored = new Samples();
        Samples blind = new Samples();
        int givenUp = 0;
        for (long first = 1; first <= runs * 1_000_000L; first += 1_000_000) {
            Simulations.Search search = new Simulations.Search(
                    file("steps"), first, null, jobs(), Duration.ofMinutes(10), false, folder.resolve("found"));
            Duration used = processorTime(() -> {
                if (violated(simulations().explore(search, rig.quietCaller())).isEmpty()) {
                    throw new RametException("exploring did not find the planted bug");
                }
            });
            explored.add(used);
            Duration before = Processor.usedByHost();
            givenUp += findsBlindly(first, before.plus(used.multipliedBy(BLIND_PATIENCE))) ? 0 : 1;
            blind.add(Processor.usedByHost().minus(before));
        }
        return Report.timed(
                        "processor time to find four rare steps by exploring",
                        explored,
                        "blind seeds; %d of %d given up unfound".formatted(givenUp, runs),
                        blind)
                .atMost(0.2);
    }

    private boolean findsBlindly(long firstSeed, Duration untilHostHasUsed) {
        for (long seed = firstSeed; Processor.usedByHost().compareTo(untilHostHasUsed) < 0; seed += BLIND_BATCH) {
            if (!violated(sweep("steps", true, seed, BLIND_BATCH)).isEmpty()) {
                return true;
            }
        }
        return false;
    }

    private List<SeedResult> sweep(String name, boolean exact, long first, int count) {
        return sound(simulations()
                .run(
                        new Simulations.Sweep(
                                file(name),
                                LongStream.range(first, first + count).boxed().toList(),
                                null,
                                jobs(),
                                VmSpec.Backends.AUTO,
                                folder.resolve(name + (exact ? "-exact" : "")),
                                exact),
                        rig.quietCaller()));
    }

    private SeedResult replay(Path manifest) {
        return sound(List.of(simulations().replay(manifest, null, rig.quietCaller())))
                .getFirst();
    }

    private static List<SeedResult> sound(List<SeedResult> results) {
        results.stream()
                .filter(result -> result.verdict() == SeedResult.Verdict.ERROR)
                .findAny()
                .ifPresent(failed -> {
                    throw new RametException("seed " + failed.seed() + ": " + failed.error());
                });
        return results;
    }

    private static List<SeedResult> violated(List<SeedResult> results) {
        return results.stream()
                .filter(result -> result.verdict() == SeedResult.Verdict.VIOLATED)
                .toList();
    }

    private static Duration processorTime(Runnable work) {
        Duration before = Processor.usedByHost();
        work.run();
        return Processor.usedByHost().minus(before);
    }

    private static int jobs() {
        return Runtime.getRuntime().availableProcessors();
    }

    private Path file(String name) {
        return folder.resolve(name + ".yaml");
    }

    private Simulations simulations() {
        return rig.services.simulations();
    }

    private void removeSnapshots() {
        rig.services.groups().snapshots().stream()
                .map(GroupSnapshotInfo::name)
                .filter(tag -> tag.matches("(sim|exact)-bench-(" + String.join("|", FILES) + ")-[0-9a-f]+"))
                .forEach(tag -> rig.services.groups().removeSnapshot(tag, true));
    }
}
