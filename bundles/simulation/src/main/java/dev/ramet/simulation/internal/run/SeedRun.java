package dev.ramet.simulation.internal.run;

import dev.ramet.api.group.CopySpec;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.StandIn;
import dev.ramet.api.service.SeedResult;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.Vm;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.file.SimFile;
import dev.ramet.simulation.internal.report.RunFolder;
import dev.ramet.simulation.internal.report.RunManifest;
import dev.ramet.support.Undo;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Runs one plan on a fresh copy of a group of VMs. */
public final class SeedRun {
    private final Harness harness;
    private final SimFile file;
    private final long seed;
    private final WallClock clock = new WallClock();
    private final Trial trial;

    public SeedRun(Harness harness, SimFile file, WorldTls tls, Plan plan) {
        this.harness = harness;
        this.file = file;
        seed = plan.seed();
        trial = new Trial(harness.plugins(), file.scenario(), tls, plan, clock, false);
    }

    /** Only a cancellation, or a folder that cannot be written, throws. */
    public SeedResult run(RunManifest.Subject subject, RunFolder folder) {
        folder.clear();
        String name = Harness.newGroupName("" + seed);
        try (Refusals _ = new Refusals(harness.events(), file.system(), name, trial.undeclared);
                WorldServers world = new WorldServers(file.scenario().world(), trial.world)) {
            trial.attempt(() -> {
                onFreshCopy(subject, name, world, folder);
                world.requireWholeLedger();
            });
        }
        return trial.outcome(subject, List.of(), _ -> null).store(folder);
    }

    private void onFreshCopy(RunManifest.Subject subject, String name, WorldServers world, RunFolder folder) {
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
                                    List.of("RAMET_SEED=" + seed),
                                    subject.memoryMode(),
                                    true,
                                    standIns,
                                    Harness.lease(),
                                    List.of(),
                                    Map.of()))
                    .getFirst();
            afterwards.add(() -> harness.groups().down(name, Duration.ZERO, false));
            LiveSystem system = new LiveSystem(seed, group, harness, file, clock);
            trial.attempt(() -> trial.exercise(system));
            system.services().forEach(service -> keepLog(system.vm(service), service, folder));
        }
    }

    private void keepLog(Vm vm, String service, RunFolder folder) {
        try (OutputReader log = vm.logs(false)) {
            for (Optional<Output> output = log.next(); output.isPresent(); output = log.next()) {
                trial.logs.add(service, output.get().time().map(clock::msAt).orElse(0L), output.get());
            }
        }
        if (trial.hasFailed()) {
            try (OutputReader log = vm.logs(false)) {
                folder.writeLog(service, log);
            }
        }
    }
}
