package dev.ramet.simulation.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.service.SeedResult;
import dev.ramet.api.service.Simulations;
import dev.ramet.simulation.internal.cluster.Order;
import dev.ramet.simulation.internal.cluster.Parcels;
import dev.ramet.simulation.internal.cluster.Repository;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.report.RunFolder;
import dev.ramet.simulation.internal.report.RunManifest;
import dev.ramet.support.Parallel;
import dev.ramet.support.Undo;
import dev.ramet.support.service.Kubernetes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Takes a sweep's results in as its Job completes their indexes. A seed that no pod could run is stored as an error. */
record Gathering(
        Runner runner,
        Simulations.Sweep sweep,
        Order order,
        Parcels parcels,
        Repository repository,
        Kubernetes.Job job,
        Set<Long> wanted,
        Consumer<SeedResult> done) {
    private static final Duration POLL = Duration.ofMillis(500);

    /** Returns the indexes that have results in the registry. */
    Set<Integer> untilOver() {
        Set<Integer> taken = new HashSet<>();
        Set<String> examined = new HashSet<>();
        SequencedSet<String> troubles = new LinkedHashSet<>();
        for (boolean started = false; ; pause()) {
            Kubernetes.JobState state = job.state();
            state.troubles().stream().filter(troubles::add).forEach(runner::say);
            if (!started && state.running() > 0) {
                started = true;
                runner.say("Its pods are running; results come in batches of up to " + JobRun.SEEDS_IN_A_BATCH);
            }
            Parallel.forEach(
                    state.completed().stream().filter(taken::add).toList(),
                    JobRun.TRANSFERS_AT_ONCE,
                    index -> take(index, true, "its pod left no result"));
            if (started && job.count() - taken.size() <= JobRun.TRANSFERS_AT_ONCE) {
                untaken(taken).stream()
                        .filter(index -> takeIfWhole(index, examined))
                        .forEach(taken::add);
            }
            if (state.over() || taken.size() == job.count()) {
                String why = "no pod could run it" + (troubles.isEmpty() ? "" : ". " + troubles.getLast());
                for (int index : untaken(taken)) {
                    boolean pushed =
                            parcels.pinned(repository.results(job.id(), index)).isPresent();
                    take(index, pushed, why);
                    if (pushed) {
                        taken.add(index);
                    }
                }
                return taken;
            }
        }
    }

    private List<Integer> untaken(Set<Integer> taken) {
        return IntStream.range(0, job.count())
                .filter(index -> !taken.contains(index))
                .boxed()
                .toList();
    }

    /**
     * Kubernetes takes seconds to complete an index whose pod has ended, so the last few are looked for in the registry. What is there
     * may be only the part that a pod has pushed after a violation.
     */
    private boolean takeIfWhole(int index, Set<String> examined) {
        Optional<String> pushed =
                parcels.pinned(repository.results(job.id(), index)).filter(examined::add);
        if (pushed.isEmpty()) {
            return false;
        }
        try (Undo cleanUp = new Undo()) {
            Path fetched = parcels.newFolder(cleanUp);
            parcels.pullResults(pushed.get(), fetched);
            boolean whole = order.batch(index, job.count()).stream()
                    .allMatch(
                            seed -> Files.exists(RunFolder.ofSeed(fetched, seed).manifest()));
            if (whole) {
                wantedOf(index).forEach(seed -> done.accept(store(seed, RunFolder.ofSeed(fetched, seed), "")));
            }
            return whole;
        }
    }

    private List<Long> wantedOf(int index) {
        return order.batch(index, job.count()).stream().filter(wanted::contains).toList();
    }

    private void take(int index, boolean pushed, String whyMissing) {
        List<Long> seeds = wantedOf(index);
        try (Undo cleanUp = new Undo()) {
            Path fetched = parcels.newFolder(cleanUp);
            if (pushed && !seeds.isEmpty()) {
                parcels.pullResults(repository.results(job.id(), index), fetched);
            }
            seeds.forEach(seed -> done.accept(store(seed, RunFolder.ofSeed(fetched, seed), whyMissing)));
        }
    }

    private SeedResult store(long seed, RunFolder sent, String whyMissing) {
        RunFolder folder = RunFolder.ofSeed(sweep.out(), seed);
        RunManifest.Subject subject = runner.subject(folder);
        folder.clear();
        if (!Files.exists(sent.manifest())) {
            Plan plan = Plan.of(runner.file().scenario(), seed);
            return folder.finish(RunManifest.neverRun(subject, plan, whyMissing))
                    .result(folder.manifest());
        }
        RunManifest manifest = RunFolder.read(sent.manifest());
        if (manifest.plan().seed() != seed || !manifest.subject().digest().equals(subject.digest())) {
            throw new RametException("the registry's result for the seed " + seed + " is of another run");
        }
        if (sweep.exact() && !manifest.violations().isEmpty()) {
            runner.harness().machines().keep(runner.snapshot());
        }
        folder.copyRecordsOf(sent);
        return folder.finish(manifest.withSubject(subject)).result(folder.manifest());
    }

    private static void pause() {
        try {
            Thread.sleep(POLL);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }
}
