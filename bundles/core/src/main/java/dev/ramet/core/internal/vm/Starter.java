package dev.ramet.core.internal.vm;

import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Machine;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.api.network.Nic;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.StartFailure;
import dev.ramet.api.vm.VmInfo.Health;
import dev.ramet.core.internal.confinement.Confinement;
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
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** Brings a VM's processes up: by a cold boot, from a snapshot, or by finding those that an earlier daemon left. */
final class Starter {
    /** What the guest must be asked once its VMM and network are up. */
    private interface Activation {
        GuestChannel activate(Agent agent, Identity identity);
    }

    private final Backends backends;
    private final BootProbe probe;
    private final KeeperLauncher launcher;
    private final HostPorts hostPorts = new HostPorts();

    Starter(Home home, Backends backends, BootProbe probe, Confinement confinement) {
        this.backends = backends;
        this.probe = probe;
        launcher = new KeeperLauncher(home, confinement);
    }

    Run boot(VmCell cell, OutputLog log, Progress progress) {
        Blueprint blueprint = cell.record().blueprint();
        Guest guest = backends.profiles().choose(blueprint.backends().profile()).prepare(progress);
        Engine engine = probe.choose(
                backends.hypervisorsFor(blueprint.backends().hypervisor(), blueprint.limits()), guest, progress);
        VmState.Boot planned =
                VmState.Boot.planned(engine.accelerator(), engine.hypervisor().version(), guest.digest(), null);
        Health health = blueprint.health() == null ? null : Health.STARTING;
        return start(
                cell,
                log,
                planned,
                health,
                spec -> engine.hypervisor().boot(spec, guest),
                (_, _) -> {},
                (agent, identity) -> {
                    agent.link()
                            .awaitWelcome(Patience.seconds(backends.settings().boot_timeout()));
                    agent.configure(identity);
                    return agent.startWorkload(
                            Blueprints.main(cell.record()),
                            blueprint.makeDirectory(),
                            cell.state().boot().logStart());
                });
    }

    /** The folder already holds the snapshot's files, and the record what the snapshot knew. */
    Run restore(VmCell cell, OutputLog log, Snapshotting hypervisor, MemorySource memory) {
        MemoryBacking backing = memory.open(cell.folder().resolve(Snapshotting.MEMORY_FILE));
        return start(
                cell,
                log,
                cell.state().boot(),
                cell.state().health(),
                spec -> hypervisor.restore(spec, backing),
                (spec, pid) -> hypervisor.load(spec, pid, backing),
                (agent, identity) -> {
                    agent.restore(identity);
                    return agent.attach(GuestChannel.MAIN, Offsets.START);
                });
    }

    Run adopt(VmCell cell, Keeper keeper, OutputLog log) {
        Offsets logged = log.open();
        Agent agent = connect(cell, keeper);
        return new Run(keeper, agent, agent.attach(GuestChannel.MAIN, logged));
    }

    /** Looked up at each use, since its bundle may have been replaced. */
    Machine machine(VmCell cell, Keeper keeper) {
        VmRecord vm = cell.record();
        return backends.hypervisors()
                .named(vm.blueprint().backends().hypervisor())
                .machine(vm.machine(cell.folder()), keeper.vmmPid());
    }

    private Run start(
            VmCell cell,
            OutputLog log,
            VmState.Boot planned,
            @Nullable Health health,
            Function<MachineSpec, Vmm> command,
            ObjLongConsumer<MachineSpec> load,
            Activation activation) {
        VmRecord vm = cell.record();
        NetworkMode network =
                backends.networks().choose(vm.blueprint().backends().network());
        try (Undo reservations = new Undo();
                Undo undo = new Undo()) {
            List<PublishedPort> ports =
                    hostPorts.reserve(vm.requestedPorts(), vm.state().boot().ports(), reservations);
            Optional<Nic> nic = network.plan(cell.folder(), ports);
            Offsets logStart = log.open();
            cell.intend(state -> state.starting(planned.connected(nic, ports, logStart), health), false);
            MachineSpec spec = cell.record().machine(cell.folder());
            Keeper keeper = launcher.launch(spec, vm.blueprint().limits().processors(), command, nic);
            undo.add(keeper::killAndWait);
            try {
                load.accept(spec, keeper.vmmPid());
                Agent agent = connect(cell, keeper);
                undo.add(agent.link());
                // The workload may use the network with its first instruction.
                keeper.awaitReady(agent.timeout());
                GuestChannel workload = activation.activate(agent, new Identity(vm.hostname(), vm.machineId(), nic));
                cell.intend(state -> state.running(keeper.vmmPid()), false);
                undo.keep();
                return new Run(keeper, agent, workload);
            } catch (RametException e) {
                throw e instanceof StartFailure || Thread.currentThread().isInterrupted()
                        ? e
                        : explain(e, cell, keeper);
            }
        }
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
