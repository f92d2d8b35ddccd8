package dev.ramet.simulation.internal.exact;

import dev.ramet.api.RametException;
import dev.ramet.api.exact.ExactMachine;
import dev.ramet.api.service.SeedResult;
import dev.ramet.api.service.Simulations;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.report.Assertion;
import dev.ramet.simulation.internal.report.RunFolder;
import dev.ramet.simulation.internal.report.RunManifest;
import dev.ramet.support.Parallel;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Searches for violations by branching runs from the moments at which they reached something new. */
public final class Explorer {
    private static final Duration BETWEEN_NOTICES = Duration.ofSeconds(10);

    private final ExactSystem system;
    private final Simulations.Search search;
    private final Function<RunFolder, RunManifest.Subject> subjects;
    private final RunFolder out;
    private final AtomicLong nextSeed;
    private final long beganNanos = System.nanoTime();
    private final Set<String> violated = new HashSet<>();
    private final List<SeedResult> finds = new CopyOnWriteArrayList<>();
    private final Assertions assertions = new Assertions(List.of());
    private long noticedNanos = beganNanos;
    private int runs;
    private int findsBegun;
    private @Nullable String untested;
    private boolean someTested;
    private boolean done;

    public Explorer(
            ExactSystem system,
            Simulations.Search search,
            RunFolder out,
            Function<RunFolder, RunManifest.Subject> subjects) {
        this.out = out;
        this.system = system;
        this.search = search;
        this.subjects = subjects;
        nextSeed = new AtomicLong(search.firstSeed());
    }

    public List<SeedResult> run() {
        try (Frontier frontier = new Frontier()) {
            Parallel.forEach(Collections.nCopies(search.jobs(), frontier), search.jobs(), this::work);
            say("Explored with " + summary(frontier));
        }
        if (finds.isEmpty() && !someTested) {
            throw new RametException("no run put the system to the test: " + untested);
        }
        Assertion.neverMet(assertions.all().stream()).forEach(unmet -> say(unmet.notice()));
        return List.copyOf(finds);
    }

    private void work(Frontier frontier) {
        do {
            Plan drawn = Plan.of(system.file().scenario(), nextSeed.getAndIncrement());
            Optional<Frontier.Node> from = frontier.choose();
            ExactOutcome outcome;
            try {
                outcome = runOne(from, drawn, frontier);
            } finally {
                from.ifPresent(frontier::giveBack);
            }
            folderFor(outcome.manifest(), frontier).ifPresent(folder -> finds.add(prove(outcome, folder)));
        } while (!isDone());
    }

    private ExactOutcome runOne(Optional<Frontier.Node> from, Plan drawn, Frontier frontier) {
        Plan plan = from.map(node -> node.path.branching(node.atNanos, drawn)).orElse(drawn);
        try (ExactMachine machine = from.map(node -> node.moment.resume()).orElseGet(system::restore);
                ExactRun run = system.begin(
                        plan,
                        new Tape(
                                machine,
                                from.map(node -> node.past).orElse(new Tape.Past(machine.nanos(), List.of()))))) {
            run.trial.attempt(() -> run.exercise(new Scout(frontier, plan)));
            return run.outcome(subjects.apply(out), false);
        }
    }

    /** Counts the run, and says where it is to be kept if it is a find: a failure of the harness, or a property's first violation. */
    private synchronized Optional<RunFolder> folderFor(RunManifest run, Frontier frontier) {
        runs++;
        run.assertions().forEach(assertions::add);
        untested = run.untested();
        someTested |= untested == null;
        if (System.nanoTime() - noticedNanos > BETWEEN_NOTICES.toNanos()) {
            noticedNanos = System.nanoTime();
            say(summary(frontier));
        }
        boolean isFind = !done
                && (run.error() != null
                        || violated.addAll(run.violations().stream()
                                .map(SeedResult.Violation::property)
                                .toList()));
        done |= isFind && (run.error() != null || !search.keepGoing());
        return isFind ? Optional.of(new RunFolder(out.path().resolve("find-" + ++findsBegun))) : Optional.empty();
    }

    /** Runs a find again from the start and without a pause, as a replay will, and stores that run. */
    private SeedResult prove(ExactOutcome found, RunFolder folder) {
        Plan path = found.manifest().plan();
        say("Replaying the path of seeds " + path.seed()
                + path.branches().stream()
                        .map(branch -> ", %d at %d ms"
                                .formatted(
                                        branch.plan().seed(),
                                        Duration.ofNanos(branch.atNanos()).toMillis()))
                        .collect(Collectors.joining()));
        ExactOutcome again = system.proven(path, subjects.apply(folder), true);
        return (again.trace().equals(found.trace()) ? again : again.divergedFrom(found.trace())).store(folder);
    }

    private synchronized boolean isDone() {
        return done || System.nanoTime() - beganNanos > search.limit().toNanos();
    }

    private synchronized String summary(Frontier frontier) {
        return "%d runs in %d s, which reached %d different assertions, log lines and edges"
                .formatted(
                        runs, Duration.ofNanos(System.nanoTime() - beganNanos).toSeconds(), frontier.signs());
    }

    private void say(String line) {
        system.harness().caller().progress().notice(line);
    }
}
