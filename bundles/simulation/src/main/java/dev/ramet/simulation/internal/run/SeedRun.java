package dev.ramet.simulation.internal.run;

import dev.ramet.api.RametException;
import dev.ramet.api.group.CopySpec;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.StandIn;
import dev.ramet.api.service.SeedResult;
import dev.ramet.api.sim.Fault;
import dev.ramet.api.sim.FaultFamily;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.file.Scenario;
import dev.ramet.simulation.internal.file.SimFile;
import dev.ramet.simulation.internal.report.RunFolder;
import dev.ramet.simulation.internal.report.RunManifest;
import dev.ramet.support.Cancellation;
import dev.ramet.support.Parallel;
import dev.ramet.support.RawText;
import dev.ramet.support.Undo;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Takes one plan through a fresh copy: set-up checks, drivers under faults, safety checks, healing, liveness checks. */
public final class SeedRun {
    private static final Logger LOG = System.getLogger(SeedRun.class.getName());

    private final Harness harness;
    private final SimFile file;
    private final Plan plan;
    private final Clock clock = new Clock();
    private final Coverage coverage;
    private final History history;
    private final List<SeedResult.Violation> violations = new CopyOnWriteArrayList<>();
    private final List<RunManifest.Span> faults = new CopyOnWriteArrayList<>();
    private final List<RunManifest.Span> phases = new ArrayList<>();
    private long freshMs;

    public SeedRun(Harness harness, SimFile file, Plan plan) {
        this.harness = harness;
        this.file = file;
        this.plan = plan;
        coverage = new Coverage(file.scenario().drivers().size());
        history = new History(clock, coverage);
    }

    /** The manifest is written last, so a folder that has one is whole. Only a cancellation, or a folder that cannot be written, throws. */
    public RunManifest run(RunManifest.Subject subject, RunFolder folder) {
        folder.clear();
        long began = System.nanoTime();
        String name = Harness.newGroupName("" + plan.seed());
        String error = null;
        try (Refusals refusals = new Refusals(harness.events(), file.system(), name);
                FakeWorld world = new FakeWorld(file.scenario().world(), plan, clock, refusals::add)) {
            try {
                onFreshCopy(subject, name, world, folder);
                world.requireWholeLedger();
            } catch (RuntimeException e) {
                Cancellation.rethrowIfCancelled(e);
                LOG.log(Level.DEBUG, "a seed's harness failed", e);
                error = e instanceof RametException ? e.getMessage() : e.toString();
            }
            refusals.finish().forEach(call -> violations.add(new SeedResult.Violation("undeclared-host", call)));
            folder.write(RunFolder.HISTORY, Lines.joined(history.lines.all()));
            folder.write(RunFolder.LEDGER, Lines.joined(world.ledger.all()));
        }
        if (Thread.currentThread().isInterrupted()) {
            throw new RametException("cancelled");
        }
        return folder.finish(new RunManifest(
                subject,
                plan,
                List.copyOf(violations),
                List.of(),
                List.of(),
                null,
                error,
                file.scenario().drivers().isEmpty() ? null : coverage.gap().orElse(null),
                List.copyOf(faults),
                phases,
                freshMs,
                (System.nanoTime() - began) / 1_000_000));
    }

    private void onFreshCopy(RunManifest.Subject subject, String name, FakeWorld world, RunFolder folder) {
        Map<String, List<StandIn>> standIns = new HashMap<>();
        file.system().services().forEach(service -> standIns.put(service.name(), world.serve(service.name())));
        try (Undo afterwards = new Undo()) {
            GroupInfo group = harness.groups()
                    .copy(
                            subject.snapshot(),
                            new CopySpec(
                                    1,
                                    name,
                                    PublishedPort.LOOPBACK,
                                    List.of("RAMET_SEED=" + plan.seed()),
                                    subject.memoryMode(),
                                    true,
                                    standIns,
                                    Harness.lease()))
                    .getFirst();
            freshMs = clock.nowMs();
            afterwards.add(() -> harness.groups().down(name, Duration.ZERO, false));
            LiveSystem system = new LiveSystem(plan.seed(), group, harness.vms(), harness.networks());
            try {
                exercise(system, system.setting(file, name, harness.caller()), world);
            } catch (RametException e) {
                keepLogs(system, folder);
                throw e;
            }
            if (!violations.isEmpty()) {
                keepLogs(system, folder);
            }
        }
    }

    private void exercise(LiveSystem system, Child.Setting setting, FakeWorld world) {
        Checker checker = new Checker(setting, harness.plugins(), history.lines, world.ledger);
        check(Scenario.Phase.SETUP, checker::once);
        if (!violations.isEmpty()) {
            return;
        }
        clock.restart();
        phase("drivers", () -> drive(system, setting));
        List<String> crashed =
                system.services().stream().filter(system::hasExited).toList();
        crashed.forEach(service -> noteCrash(system, service));
        phase("safety", () -> check(Scenario.Phase.SAFETY, checker::once));
        AtomicBoolean healthy = new AtomicBoolean(true);
        phase(
                "heal",
                () -> Parallel.forEach(List.copyOf(system.services()), GroupSpec.MAX_SERVICES, service -> {
                    if (!recovers(system, service)) {
                        healthy.set(false);
                    }
                }));
        if (healthy.get()) {
            phase(
                    "liveness",
                    () -> check(
                            Scenario.Phase.LIVENESS,
                            step -> checker.untilItPasses(step, file.scenario().recovery())));
        }
    }

    /** The faults of one service take turns, since a restart may outlast its time. */
    private void drive(LiveSystem system, Child.Setting setting) {
        List<Runnable> lanes = new ArrayList<>();
        file.scenario()
                .drivers()
                .forEach(driver -> lanes.add(() -> {
                    new DriverRun(driver, plan, history, clock).run(setting, harness.plugins());
                    coverage.driverEnded();
                }));
        plan.faults().stream()
                .filter(fault -> fault.dependency() != null)
                .forEach(fault -> lanes.add(() -> strike(fault, system)));
        plan.faults().stream()
                .filter(fault -> fault.dependency() == null)
                .collect(Collectors.groupingBy(Fault::service))
                .values()
                .forEach(own -> lanes.add(() -> own.forEach(fault -> strike(fault, system))));
        lanes.add(() -> clock.sleepUntil(plan.durationMs()));
        Parallel.forEach(lanes, lanes.size(), Runnable::run);
    }

    private void strike(Fault fault, LiveSystem system) {
        clock.sleepUntil(fault.startMs());
        long began = clock.nowMs();
        long operationsBefore = coverage.faultBegan();
        try {
            FaultFamily.Healing healing =
                    harness.plugins().family(fault.family()).inject(fault, system);
            clock.sleepUntil(began + fault.lengthMs());
            // No plan can aim at the operations of drivers that make up their own, so the fault waits for one.
            if (plan.operations().isEmpty() && coverage.awaitOperation(operationsBefore)) {
                Clock.sleep(fault.lengthMs());
            }
            healing.heal();
        } catch (RametException e) {
            // A service that has crashed is reported as that.
            if (Thread.currentThread().isInterrupted() || !system.hasExited(fault.service())) {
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
    private void noteCrash(LiveSystem system, String service) {
        VmInfo vm = system.vm(service).info();
        violations.add(new SeedResult.Violation(
                "no-crash",
                service + " exited by itself: " + (vm.exitCode() == null ? vm.error() : "status " + vm.exitCode())));
        system.boot(service);
    }

    private boolean recovers(LiveSystem system, String service) {
        try {
            system.vm(service).awaitHealthy(file.scenario().recovery());
            if (system.hasExited(service)) {
                throw new RametException("it has exited");
            }
            return true;
        } catch (RametException e) {
            Cancellation.rethrowIfCancelled(e);
            violations.add(new SeedResult.Violation("recovery", service + " did not recover: " + e.getMessage()));
            return false;
        }
    }

    private void check(Scenario.Phase phase, Function<Scenario.Step, List<String>> judge) {
        for (Scenario.Step step : file.scenario().checks().getOrDefault(phase, List.of())) {
            judge.apply(step)
                    .forEach(message -> violations.add(new SeedResult.Violation(step.name(), RawText.tame(message))));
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

    private static void keepLogs(LiveSystem system, RunFolder folder) {
        for (String service : system.services()) {
            try (OutputReader log = system.vm(service).logs(false)) {
                folder.write(service + ".log", log);
            }
        }
    }
}
