package dev.ramet.core.internal.vm;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Ballooning;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.Machine;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.memory.CloneMemory;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.memory.SnapshotMemory;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.api.network.Nic;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.vm.StartFailure;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmInfo.Health;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.host.BootProbe;
import dev.ramet.core.internal.host.Engine;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.keeper.KeeperLauncher;
import dev.ramet.core.internal.keeper.Postmortem;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestChannel;
import dev.ramet.core.internal.link.GuestLink;
import dev.ramet.core.internal.link.Identity;
import dev.ramet.core.internal.link.Offsets;
import dev.ramet.core.internal.log.OutputLog;
import dev.ramet.support.Patience;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Brings a VM's processes up: by a cold boot, from a snapshot, or by finding those that an earlier daemon left. */
final class Starter {
    /** What a cold boot would use. */
    record Plan(Guest guest, Engine engine) {}

    /** A snapshot did not come to life. Nothing of the VM's own has run. */
    static final class Unrestorable extends RametException {
        Unrestorable(RametException cause) {
            super(String.valueOf(cause.getMessage()), cause);
        }
    }

    private final Backends backends;
    private final BootProbe probe;
    private final KeeperLauncher launcher;
    private final HostPorts hostPorts = new HostPorts();
    private final HugePages hugePages = new HugePages();
    private final StartCache cache;

    Starter(KeeperLauncher launcher, Backends backends, BootProbe probe, StartCache cache) {
        this.launcher = launcher;
        this.backends = backends;
        this.probe = probe;
        this.cache = cache;
    }

    StartCache cache() {
        return cache;
    }

    Guest guest(Blueprint blueprint, Path folder, Progress progress) {
        return CarriedGuest.in(folder)
                .orElseGet(() -> backends.profiles()
                        .choose(blueprint.backends().profile())
                        .prepare(progress));
    }

    Run start(VmCell cell, OutputLog log, Progress progress) {
        VmRecord vm = cell.record();
        Blueprint blueprint = vm.blueprint();
        Guest guest = guest(blueprint, cell.folder(), progress);
        Plan plan = new Plan(
                guest,
                probe.choose(
                        backends.hypervisorsFor(blueprint.backends().hypervisor(), blueprint.resources()),
                        guest,
                        progress));
        if (vm.state().status() != VmInfo.Status.CREATED
                || blueprint.caching() == VmSpec.Caching.NONE
                || vm.origin() != null
                || !backends.settings().cache()
                || !canRestore(plan, blueprint)) {
            return boot(cell, log, plan, _ -> {});
        }
        CacheKeys keys = new CacheKeys(vm, plan.engine(), guest, network(vm).plan(cell.folder(), List.of()));
        return new FirstStart(this, cache, cell, log, plan).start(keys, blueprint.caching() == VmSpec.Caching.STARTUP);
    }

    Run boot(VmCell cell, OutputLog log, Plan plan, Consumer<RunningVm> whenBooted) {
        Hypervisor hypervisor = plan.engine().hypervisor();
        if (cell.state().disk().layers().isEmpty()) {
            VmFolder.dropMachine(cell);
            Disk disk = backends.storages()
                    .choose(cell.record().blueprint().backends().storage())
                    .create(cell.folder(), hypervisor.diskFormats());
            cell.intend(state -> state.with(disk), false);
        }
        return launch(
                cell,
                log,
                planned(plan, null),
                initialHealth(cell),
                new Way.Boot(
                        hypervisor,
                        plan.guest(),
                        Patience.seconds(backends.settings().boot_timeout()),
                        whenBooted));
    }

    Run restoreCached(VmCell cell, OutputLog log, Plan plan, SnapshotMemory snapshot, boolean hasWorkload) {
        MemorySource memory = memoryFor(plan, cell.record().blueprint());
        return launch(
                cell,
                log,
                planned(plan, memory.name()),
                hasWorkload ? Health.HEALTHY : initialHealth(cell),
                new Way.Restore(
                        Backends.snapshotting(plan.engine().hypervisor()),
                        memory,
                        new CloneMemory(cell.folder(), snapshot),
                        hasWorkload));
    }

    /** The folder already holds the snapshot's files, and the record what the snapshot knew. */
    Run restore(VmCell cell, OutputLog log, Snapshotting hypervisor, MemorySource memory, SnapshotMemory snapshot) {
        return launch(
                cell,
                log,
                cell.state().boot(),
                cell.state().health(),
                new Way.Restore(hypervisor, memory, new CloneMemory(cell.folder(), snapshot), true));
    }

    Run adopt(VmCell cell, Keeper keeper, OutputLog log) {
        Offsets logged = log.open();
        Agent agent = connect(cell, keeper);
        return new Run(keeper, agent, agent.attach(GuestChannel.MAIN, logged), null);
    }

    /** Looked up at each use, since its bundle may have been replaced. */
    Hypervisor hypervisor(VmCell cell) {
        return backends.hypervisors().named(cell.record().blueprint().backends().hypervisor());
    }

    Machine machine(VmCell cell, Keeper keeper) {
        return hypervisor(cell).machine(cell.record().machine(cell.folder()), keeper.vmmPid());
    }

    BalloonDevice balloon(VmCell cell, Keeper keeper) {
        if (cell.record().blueprint().memory().balloonMib() == null || !(hypervisor(cell) instanceof Ballooning able)) {
            throw new RametException("the VM " + cell.record().name()
                    + " has no balloon; run it with --balloon 0 to give it an empty one");
        }
        return new BalloonDevice(able, cell.record().machine(cell.folder()), keeper.vmmPid());
    }

    private Run launch(VmCell cell, OutputLog log, VmState.Boot planned, @Nullable Health health, Way way) {
        Blueprint blueprint = cell.record().blueprint();
        Supplier<Run> launch = () -> launchNow(cell, log, planned, health, way);
        return blueprint.memory().hugePages() ? hugePages.start(blueprint.memoryMib(), launch) : launch.get();
    }

    private Run launchNow(VmCell cell, OutputLog log, VmState.Boot planned, @Nullable Health health, Way way) {
        VmRecord vm = cell.record();
        NetworkMode network = network(vm);
        try (Undo reservations = new Undo();
                Undo undo = new Undo()) {
            List<PublishedPort> ports =
                    hostPorts.reserve(vm.requestedPorts(), vm.state().boot().ports(), reservations);
            Optional<Nic> nic = network.plan(cell.folder(), ports);
            Offsets logStart = log.open();
            cell.intend(state -> state.starting(planned.connected(nic, ports, logStart), health), false);
            MachineSpec spec = cell.record().machine(cell.folder());
            Optional<Duration> pageWait = Optional.of(
                            Patience.seconds(backends.settings().page_server_timeout()))
                    .filter(_ -> way.isServed());
            Keeper keeper = launcher.launch(spec, vm.blueprint().limits().processors(), way::describe, nic, pageWait);
            undo.add(keeper::killAndWait);
            boolean identified = false;
            try {
                way.load(spec, keeper.vmmPid());
                Agent agent = connect(cell, keeper);
                undo.add(agent.link());
                // The workload may use the network with its first instruction.
                keeper.awaitReady(agent.timeout());
                way.identify(new RunningVm(cell, keeper, agent), new Identity(vm.hostname(), vm.machineId(), nic));
                identified = true;
                int target = Objects.requireNonNullElse(vm.blueprint().memory().balloonMib(), 0);
                if (target > 0) {
                    balloon(cell, keeper).set(target);
                }
                GuestChannel workload =
                        way.hasWorkload() ? agent.attach(GuestChannel.MAIN, Offsets.START) : startWorkload(cell, agent);
                cell.intend(state -> state.running(keeper.vmmPid()), false);
                undo.keep();
                return new Run(keeper, agent, workload, null);
            } catch (RametException e) {
                if (e instanceof StartFailure || Thread.currentThread().isInterrupted()) {
                    throw e;
                }
                RametException explained = explain(e, cell, keeper);
                throw identified || way instanceof Way.Boot ? explained : new Unrestorable(explained);
            }
        }
    }

    private boolean canRestore(Plan plan, Blueprint blueprint) {
        try {
            memoryFor(plan, blueprint);
            return true;
        } catch (RametException e) {
            return false;
        }
    }

    private MemorySource memoryFor(Plan plan, Blueprint blueprint) {
        return backends.memoryFor(plan.engine(), blueprint.memory(), VmSpec.Backends.AUTO);
    }

    private NetworkMode network(VmRecord vm) {
        return backends.networks().choose(vm.blueprint().backends().network());
    }

    private static VmState.Boot planned(Plan plan, @Nullable String memoryMode) {
        return VmState.Boot.planned(
                plan.engine().accelerator(),
                plan.engine().hypervisor().version(),
                plan.guest().digest(),
                memoryMode);
    }

    private static @Nullable Health initialHealth(VmCell cell) {
        return cell.record().blueprint().health() == null ? null : Health.STARTING;
    }

    private static GuestChannel startWorkload(VmCell cell, Agent agent) {
        return agent.startWorkload(
                Blueprints.main(cell.record()),
                cell.record().blueprint().makeDirectory(),
                cell.state().boot().logStart());
    }

    private static RametException explain(RametException failure, VmCell cell, Keeper keeper) {
        // A dying VMM breaks its sockets a moment before its keeper has written why.
        boolean endedByItself = keeper.awaitGone(Duration.ofMillis(500));
        keeper.killAndWait();
        Postmortem found = Postmortem.of(cell.folder());
        // A VMM may refuse a request with a good reason, and then exit.
        String answer = failure.getCause() instanceof IOException ? "; " + failure.getMessage() : "";
        return new RametException(
                "the VM did not start: " + (endedByItself ? found.cause() + answer : failure.getMessage())
                        + found.details(),
                failure);
    }

    private Agent connect(VmCell cell, Keeper keeper) {
        GuestLink link = new GuestLink(() -> machine(cell, keeper).openLink());
        keeper.whenGone(() -> link.closeWhenDrained(Patience.seconds(2)));
        return new Agent(link, Patience.seconds(backends.settings().guest_timeout()));
    }
}
