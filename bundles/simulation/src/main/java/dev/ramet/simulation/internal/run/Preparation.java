package dev.ramet.simulation.internal.run;

import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.sim.FaultFamily;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.file.Scenario;
import dev.ramet.simulation.internal.file.SimFile;
import dev.ramet.support.Undo;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Makes the snapshot of VMs from which every seed starts. */
public record Preparation(Harness harness, SimFile file) {
    public static final Duration BOOT_TIMEOUT = Duration.ofMinutes(10);

    public String snapshot() {
        SnapshotTag named = SnapshotTag.of("sim", withInputs(), "", file, harness);
        String tag = named.tag();
        List<String> earlier = named.siblings(harness.groups());
        if (earlier.contains(tag) && isUsable(tag)) {
            return tag;
        }
        earlier.forEach(this::removeIfUnused);
        harness.caller().progress().notice("Preparing " + tag);
        make(tag);
        return tag;
    }

    /** For the digest alone: the project's files that a step on the host names count as if they were mounted. */
    private GroupSpec withInputs() {
        List<MountSpec> inputs = file.pathsNamedBy(file.scenario().setup()).stream()
                .<MountSpec>map(path -> new MountSpec.PackedFolder(path.toString(), "", MountSpec.Access.WRITE))
                .toList();
        return file.system()
                .map(service -> service.vm()
                        .withMounts(Stream.concat(service.vm().mounts().stream(), inputs.stream())
                                .toList()));
    }

    /** All of its VMs are machines if one fault needs that, since members that share files must be of one kind. */
    private GroupSpec system() {
        return needForMachines()
                .map(need -> file.system().map(service -> service.vm().needingMachine(need)))
                .orElse(file.system());
    }

    private Optional<String> needForMachines() {
        return harness.plugins().firstThat(FaultFamily::needsMachine, file.scenario());
    }

    /** A snapshot may be from another host, or from before the file had its present faults. */
    public void requireUsable(String tag) {
        if (harness.machines().has(tag)) {
            throw RametException.invalid("the snapshot " + tag + " is for exact runs; add --exact");
        }
        harness.groups().requireRestorable(tag);
        needForMachines().filter(_ -> holdsSandbox(tag)).ifPresent(need -> {
            throw RametException.unsupported(
                    "the snapshot %s holds sandboxes, which cannot have %s; prepare it from this file"
                            .formatted(tag, need));
        });
    }

    /** The authorities that the snapshot's services trust. Each of its VMs has the same, so the first is asked. */
    public WorldTls tlsOf(String tag) {
        return WorldTls.of(
                harness,
                file.scenario(),
                tag,
                members(tag)
                        .findFirst()
                        .map(member -> WorldTls.Stored.in(harness.snapshots().spec(member)))
                        .orElse(WorldTls.Stored.NONE));
    }

    private boolean holdsSandbox(String tag) {
        return members(tag).anyMatch(member -> harness.snapshots().get(member).accelerator() == Accelerator.NATIVE);
    }

    private Stream<String> members(String tag) {
        return harness.groups().snapshots().stream()
                .filter(cut -> cut.name().equals(tag))
                .flatMap(cut -> cut.parts().stream());
    }

    private boolean isUsable(String tag) {
        try {
            requireUsable(tag);
            return true;
        } catch (RametException e) {
            harness.caller().progress().notice(String.valueOf(e.getMessage()));
            return false;
        }
    }

    private void removeIfUnused(String tag) {
        try {
            harness.groups().removeSnapshot(tag, false);
        } catch (RametException e) {
            // A sweep of the file as it was is still running.
        }
    }

    private void make(String tag) {
        String name = Harness.newGroupName("prepare");
        WorldTls tls = WorldTls.fresh(harness, file.scenario());
        GroupSpec system = tls.trustedBy(system());
        Clock clock = new WallClock();
        Undeclared undeclared = new Undeclared();
        List<Scenario.Route> routes = file.scenario().world();
        try (Refusals refusals = new Refusals(harness.events(), system, name, undeclared);
                WorldServers world = new WorldServers(
                        routes, new FakeWorld(routes, tls, new Schedule(Plan.NONE, clock, false), clock, undeclared));
                Undo afterwards = new Undo()) {
            GroupSpec spec = system.withName(name)
                    .map(service ->
                            service.vm().withNetwork(service.vm().network().withStandIns(world.serve(service.name()))));
            GroupInfo group = harness.groups().up(spec, true, BOOT_TIMEOUT, Harness.lease(), harness.caller());
            afterwards.add(() -> harness.groups().down(name, Duration.ZERO, false));
            LiveSystem live = new LiveSystem(0, group, harness, file, clock);
            file.scenario().setup().forEach(step -> Child.runStep(step, new Child.Setting(live, file.scenario())));
            live.services().forEach(service -> live.awaitHealthy(service, BOOT_TIMEOUT));
            refusals.close();
            undeclared.all().forEach(call -> harness.caller().progress().notice("While it was prepared, " + call));
            harness.groups().snapshot(name, tag);
        }
    }
}
