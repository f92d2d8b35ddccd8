package dev.ramet.simulation.internal.exact;

import dev.ramet.api.RametException;
import dev.ramet.api.exact.ExactMachine;
import dev.ramet.api.exact.ExactSnapshot;
import dev.ramet.api.exact.ExactSpec;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.file.Scenario;
import dev.ramet.simulation.internal.file.SimFile;
import dev.ramet.simulation.internal.run.Child;
import dev.ramet.simulation.internal.run.Harness;
import dev.ramet.simulation.internal.run.Preparation;
import dev.ramet.simulation.internal.run.SnapshotTag;
import dev.ramet.simulation.internal.run.WorldTls;
import dev.ramet.support.Cancellation;
import dev.ramet.support.Json;
import dev.ramet.support.RawText;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Makes the snapshot of one machine from which every exact run starts. */
public record ExactPreparation(Harness harness, SimFile file) {
    private static final int SHOWN_CHARACTERS = 1000;

    /** Refuses what would reach the machine at a time of the host's choosing. */
    public static void requireExact(Scenario scenario) {
        for (Scenario.Workload driver : scenario.drivers()) {
            if (driver.step().service().isEmpty()) {
                throw RametException.invalid(
                        ("the driver %s runs on the host, which an exact run does not allow. Give it a \"command\" and a \"service\" to run in, "
                                        + "such as one with \"command: sleep infinity\" that no fault strikes, and have it call the others by name")
                                .formatted(driver.step().name()));
            }
        }
        Stream.concat(
                        scenario.setup().stream()
                                .filter(step -> step.service().isEmpty())
                                .map(step -> step.name() + " of the set-up"),
                        scenario.allChecks()
                                .filter(check -> check.service().isEmpty()
                                        && check.code() instanceof Scenario.Code.Command command
                                        && command.arguments().toString().contains("RAMET_GROUP"))
                                .map(check -> "the check " + check.name()))
                .findFirst()
                .ifPresent(what -> {
                    throw RametException.invalid(
                            what
                                    + " runs on the host, from where an exact run's system cannot be reached; give it a \"service\" to run in");
                });
    }

    public ExactSnapshot given(String tag) {
        harness.machines().requireRestorable(tag);
        ExactSnapshot snapshot = harness.machines().get(tag);
        if (offsetsClocks() && !ExactRun.Prepared.of(snapshot).offsetsClocks()) {
            throw RametException.unsupported(
                    "the snapshot " + tag + " was prepared without the fault clock_jump; prepare it from this file");
        }
        return snapshot;
    }

    public ExactSnapshot snapshot() {
        // An emulator's snapshots serve only its own version, and those of the last one may still be wanted.
        SnapshotTag named = SnapshotTag.of(
                "exact",
                file.system(),
                file.scenario().machine() + " " + offsetsClocks()
                        + harness.machines().engine(),
                file,
                harness);
        if (!harness.machines().has(named.tag())) {
            named.siblings(harness.groups()).forEach(harness.machines()::removeUnlessKept);
            harness.caller().progress().notice("Preparing " + named.tag());
            make(named.tag());
        }
        return given(named.tag());
    }

    private boolean offsetsClocks() {
        return file.scenario().hasFamily("clock_jump");
    }

    private void make(String tag) {
        Scenario scenario = file.scenario();
        List<GroupSpec.Service> services = harness.groups().plan(file.system());
        WorldTls tls = WorldTls.fresh(harness, scenario);
        ExactSpec spec = new ExactSpec(
                tls.trustedBy(file.system()),
                scenario.world().stream().map(Scenario.Route::host).distinct().toList(),
                scenario.world().stream().map(Scenario.Route::port).distinct().toList(),
                scenario.machine().memoryMib(),
                scenario.machine().diskBytes(),
                offsetsClocks());
        ExactRun.Prepared nothing = new ExactRun.Prepared(
                services.stream().map(GroupSpec.Service::name).toList(), List.of(), false, null);
        try (ExactMachine machine = harness.machines().boot(spec, harness.caller());
                ExactRun run = new ExactRun(harness, file, nothing, tls, Plan.NONE, new Tape(machine))) {
            run.perform(() -> startAll(run, services), ExactRun.Observer.NONE);
            run.trial
                    .undeclared
                    .all()
                    .forEach(call -> harness.caller().progress().notice("While it was prepared, " + call));
            ExactRun.Prepared prepared = new ExactRun.Prepared(
                    List.copyOf(run.stage.services()), run.assertions.all(), offsetsClocks(), tls.stored());
            machine.save(tag, Json.MAPPER.valueToTree(prepared).toString());
        }
    }

    private void startAll(ExactRun run, List<GroupSpec.Service> inOrder) {
        for (GroupSpec.Service service : inOrder) {
            new TreeMap<>(service.dependsOn())
                    .forEach((other, condition) -> awaiting(run, other, () -> {
                        switch (condition) {
                            case STARTED -> {}
                            case HEALTHY -> run.stage.awaitHealthy(other, Preparation.BOOT_TIMEOUT);
                            case COMPLETED -> run.stage.awaitCompletion(other, Preparation.BOOT_TIMEOUT);
                        }
                    }));
            awaiting(run, service.name(), () -> run.stage.boot(service.name(), true));
        }
        awaitHealth(run);
        file.scenario().setup().forEach(step -> Child.runStep(step, new Child.Setting(run.stage, file.scenario())));
        awaitHealth(run);
        // A harness that starts from the snapshot knows of no connection, and of no order that has yet to be given.
        do {
            int turn = run.tape.position();
            run.clock.await(() -> run.tape.position() > turn, run.clock.nowMs() + 1);
        } while (run.channels.dropAll());
        run.stage.services().forEach(service -> awaiting(run, service, () -> run.stage.requireRunning(service)));
    }

    private static void awaitHealth(ExactRun run) {
        run.stage
                .services()
                .forEach(service ->
                        awaiting(run, service, () -> run.stage.awaitHealthy(service, Preparation.BOOT_TIMEOUT)));
    }

    private static void awaiting(ExactRun run, String service, Runnable wait) {
        try {
            wait.run();
        } catch (RametException e) {
            Cancellation.rethrowIfCancelled(e);
            String log = RawText.tame(run.trial.logs.textOf(service));
            throw new RametException(
                    "the service %s did not start: %s\n%s"
                            .formatted(
                                    service,
                                    e.getMessage(),
                                    log.substring(Math.max(0, log.length() - SHOWN_CHARACTERS)))
                            .strip(),
                    e);
        }
    }
}
