package dev.ramet.simulation.internal.run;

import dev.ramet.api.RametException;
import dev.ramet.api.service.SeedResult;
import dev.ramet.api.sim.Fault;
import dev.ramet.api.sim.FaultFamily;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.file.Scenario;
import dev.ramet.simulation.internal.report.Assertion;
import dev.ramet.simulation.internal.report.HistoryEntry;
import dev.ramet.simulation.internal.report.LedgerEntry;
import dev.ramet.simulation.internal.report.RunManifest;
import dev.ramet.support.Cancellation;
import dev.ramet.support.Timeouts;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes one plan through a fresh system: set-up checks, drivers under faults, safety checks, healing, liveness checks. */
public final class Trial {
    private static final Logger LOG = System.getLogger(Trial.class.getName());
    private static final String NO_CRASH = "no-crash";
    private static final String RECOVERY = "recovery";

    public final Undeclared undeclared = new Undeclared();
    public final ServiceLogs logs = new ServiceLogs();
    public final Schedule schedule;
    public final FakeWorld world;

    private final Plugins plugins;
    private final Scenario scenario;
    private final Plan plan;
    private final Clock clock;
    private final Coverage coverage;
    private final History history;
    private final List<SeedResult.Violation> violations = new CopyOnWriteArrayList<>();
    private final Set<String> judged = new LinkedHashSet<>();
    private final List<RunManifest.Span> faults = new CopyOnWriteArrayList<>();
    private final List<RunManifest.Span> phases = new ArrayList<>();
    /** The faults of one service take turns, since a restart may outlast its time. */
    private final Set<String> struck = ConcurrentHashMap.newKeySet();

    private final long beganNanos = System.nanoTime();
    private long freshMs;
    private @Nullable String error;

    public Trial(Plugins plugins, Scenario scenario, WorldTls tls, Plan plan, Clock clock, boolean mayBranch) {
        this.plugins = plugins;
        this.scenario = scenario;
        this.plan = plan;
        this.clock = clock;
        schedule = new Schedule(plan, clock, mayBranch);
        world = new FakeWorld(scenario.world(), tls, schedule, clock, undeclared);
        coverage = new Coverage(scenario.drivers().size(), clock);
        history = new History(clock, coverage);
    }

    /** Any failure but a cancellation becomes the run's error. */
    public void attempt(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException e) {
            Cancellation.rethrowIfCancelled(e);
            LOG.log(Level.DEBUG, "a seed's harness failed", e);
            error = e instanceof RametException ? e.getMessage() : e.toString();
        }
    }

    public void exercise(Stage stage) {
        freshMs = elapsedMs();
        Checker checker =
                new Checker(new Child.Setting(stage, scenario), plugins, history.lines::all, world.ledger::all);
        check(Scenario.Phase.SETUP, checker::once);
        if (!violations.isEmpty()) {
            return;
        }
        clock.restart();
        phase("drivers", () -> drive(checker.setting()));
        judged.add(NO_CRASH);
        stage.services().forEach(service -> stage.ending(service).ifPresent(how -> noteCrash(stage, service, how)));
        phase("safety", () -> check(Scenario.Phase.SAFETY, checker::once));
        judged.add(RECOVERY);
        phase(
                "heal",
                () -> clock.inParallel(stage.services().stream()
                        .<Runnable>map(service -> () -> awaitRecovery(stage, service))
                        .toList()));
        if (violations.stream().noneMatch(violation -> violation.property().equals(RECOVERY))) {
            phase(
                    "liveness",
                    () -> check(Scenario.Phase.LIVENESS, step -> checker.untilItPasses(step, scenario.recovery())));
        }
        blame(checker);
    }

    /** What is under way now is taken to be the cause. */
    public void violate(String property, String message) {
        violations.add(new SeedResult.Violation(property, message, history.underWay()));
    }

    public int historyLines() {
        return history.lines.size();
    }

    public boolean hasError() {
        return error != null;
    }

    public boolean hasFailed() {
        return error != null || !violations.isEmpty() || !undeclared.all().isEmpty();
    }

    /** The function makes a digest of the rest, if the run has one. */
    public Outcome outcome(
            RunManifest.Subject subject, List<Assertion> assertions, Function<byte[], @Nullable String> digest) {
        if (Thread.currentThread().isInterrupted()) {
            throw new RametException("cancelled");
        }
        List<SeedResult.Violation> all = new ArrayList<>(violations);
        undeclared.all().forEach(call -> all.add(new SeedResult.Violation(Undeclared.PROPERTY, call)));
        judged.add(Undeclared.PROPERTY);
        all.forEach(violation -> judged.remove(violation.property()));
        List<HistoryEntry> operations = history.lines.all();
        List<LedgerEntry> calls = world.ledger.all();
        RunManifest manifest = new RunManifest(
                subject,
                plan,
                all,
                List.copyOf(judged),
                assertions,
                digest.apply(Journal.joined(Stream.<Record>concat(operations.stream(), calls.stream())
                        .toList())),
                error,
                scenario.drivers().isEmpty() ? null : coverage.gap().orElse(null),
                faults,
                phases,
                freshMs,
                elapsedMs());
        return new Outcome(manifest, operations, calls, logs.all());
    }

    private long elapsedMs() {
        return (System.nanoTime() - beganNanos) / 1_000_000;
    }

    private void drive(Child.Setting setting) {
        Stage stage = setting.stage();
        stage.vary("start");
        List<Runnable> lanes = new ArrayList<>();
        scenario.drivers().forEach(driver -> lanes.add(() -> drive(driver, setting)));
        lanes.add(() -> strikeAll(stage));
        clock.inParallel(lanes);
        stage.steady();
    }

    private void drive(Scenario.Workload driver, Child.Setting setting) {
        try {
            new DriverRun(driver, schedule, history, setting.stage()).run(setting, plugins);
        } catch (RametException e) {
            Cancellation.rethrowIfCancelled(e);
            // If the driver went with its service, that is reported as a crash, which is known a moment later.
            String service = driver.step().service().orElseThrow(() -> e);
            if (!clock.await(
                    () -> setting.stage().ending(service).isPresent(),
                    clock.nowMs() + Timeouts.seconds(1).toMillis())) {
                throw e;
            }
        }
        coverage.driverEnded();
    }

    /** Those of the plan that is in force, and of each that follows it. It lasts for at least their duration. */
    private void strikeAll(Stage stage) {
        Plan leg = schedule.leg();
        List<Runnable> lanes = new ArrayList<>();
        leg.faults()
                .forEach(fault -> lanes.add(() -> {
                    if (schedule.reaches(fault.startMs(), leg)) {
                        strikeInTurn(fault, stage);
                    }
                }));
        lanes.add(() -> {
            if (!schedule.reaches(leg.durationMs(), leg)) {
                strikeAll(stage);
            }
        });
        clock.inParallel(lanes);
    }

    private void strikeInTurn(Fault fault, Stage stage) {
        boolean takesTurns = fault.dependency() == null;
        while (takesTurns && !struck.add(fault.service())) {
            clock.await(() -> !struck.contains(fault.service()), Clock.NEVER);
        }
        strike(fault, stage);
        if (takesTurns) {
            struck.remove(fault.service());
            clock.announce();
        }
    }

    private void strike(Fault fault, Stage stage) {
        long began = clock.nowMs();
        long operationsBefore = coverage.faultBegan();
        try {
            FaultFamily.Healing healing = plugins.family(fault.family()).inject(fault, stage);
            clock.sleepUntil(began + fault.lengthMs());
            // No plan can aim at the operations of drivers that make up their own, so the fault waits for one.
            if (scenario.drivers().stream()
                            .allMatch(driver -> driver.operations().isEmpty())
                    && coverage.awaitOperation(operationsBefore)) {
                clock.sleep(fault.lengthMs());
            }
            healing.heal();
        } catch (RametException e) {
            // A service that has crashed is reported as that.
            if (Thread.currentThread().isInterrupted()
                    || stage.ending(fault.service()).isEmpty()) {
                throw new RametException("the fault " + fault.label() + ": " + e.getMessage(), e);
            }
        }
        coverage.faultEnded();
        faults.add(new RunManifest.Span(
                fault.label(),
                fault.parameters().isEmpty() ? "" : new TreeMap<>(fault.parameters()).toString(),
                began,
                clock.nowMs()));
    }

    /** It is booted again, so that the checks can still run. */
    private void noteCrash(Stage stage, String service, String how) {
        violate(NO_CRASH, service + " exited by itself: " + how);
        stage.boot(service);
    }

    private void awaitRecovery(Stage stage, String service) {
        try {
            stage.awaitHealthy(service, scenario.recovery());
            if (stage.ending(service).isPresent()) {
                throw new RametException("it has exited");
            }
        } catch (RametException e) {
            Cancellation.rethrowIfCancelled(e);
            violate(RECOVERY, service + " did not recover: " + e.getMessage());
        }
    }

    private void check(Scenario.Phase phase, Function<Scenario.Step, List<SeedResult.Violation>> judge) {
        for (Scenario.Step step : scenario.checks().getOrDefault(phase, List.of())) {
            violations.addAll(judge.apply(step));
            judged.add(step.name());
        }
    }

    /** Last of all, since it runs checks again. */
    private void blame(Checker checker) {
        for (Scenario.Step check : scenario.checks().getOrDefault(Scenario.Phase.SAFETY, List.of())) {
            if (check.code() instanceof Scenario.Code.Command && check.service().isEmpty()) {
                violations.stream()
                        .filter(violation -> violation.property().equals(check.name()))
                        .findFirst()
                        .filter(violation -> violation.operations().isEmpty())
                        .ifPresent(first ->
                                violations.set(violations.indexOf(first), new Blame(checker, check).of(first)));
            }
        }
    }

    private void phase(String name, Runnable work) {
        long began = clock.nowMs();
        try {
            work.run();
        } finally {
            phases.add(new RunManifest.Span(name, "", began, clock.nowMs()));
        }
    }
}
