package dev.ramet.core.internal.launch;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.Trace;
import dev.ramet.api.hypervisor.Ballooning;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.Machine;
import dev.ramet.api.sandbox.Sandboxing;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.vm.SecuritySpec;
import dev.ramet.api.vm.StartFailure;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmInfo.Health;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.keeper.KeeperLauncher;
import dev.ramet.core.internal.keeper.Postmortem;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestChannel;
import dev.ramet.core.internal.link.GuestLink;
import dev.ramet.core.internal.link.Identity;
import dev.ramet.core.internal.log.OutputLog;
import dev.ramet.core.internal.model.Boot;
import dev.ramet.core.internal.model.Drives;
import dev.ramet.core.internal.model.Offsets;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.core.internal.model.Wiring;
import dev.ramet.core.internal.volume.Mounts;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** The steps of a start. A spare VM takes the first of them ahead, and the rest once it is taken. */
@Component(service = StartSteps.class)
public final class StartSteps {
    /** A snapshot or a spare did not come to life. Nothing of the VM's own has run. */
    static final class Unrestorable extends RametException {
        Unrestorable(RametException cause) {
            super(String.valueOf(cause.getMessage()), cause);
        }
    }

    /** A VM's processes, once they have been started. */
    record Spawned(StartMethod way, Keeper keeper, Wiring wiring, boolean isFirstStart, Trusts trusts) {
        Identity identity(VmCell cell) {
            return new Identity(
                    cell.record().hostname(),
                    cell.record().machineId(),
                    Optional.of(wiring),
                    cell.record().resolved().network().resolver(),
                    way.hasWorkload() ? trusts.of(cell.record().spec()) : Optional.empty());
        }
    }

    private final HugePages hugePages = new HugePages();
    private final KeeperLauncher launcher;
    private final Backends backends;
    private final MemoryReserve reserve;
    private final VmNetworks networks;
    private final Mounts mounts;
    private final Trusts trusts;

    @Activate
    public StartSteps(
            @Reference KeeperLauncher launcher,
            @Reference Backends backends,
            @Reference MemoryReserve reserve,
            @Reference VmNetworks networks,
            @Reference Mounts mounts,
            @Reference Trusts trusts) {
        this.launcher = launcher;
        this.backends = backends;
        this.reserve = reserve;
        this.networks = networks;
        this.mounts = mounts;
        this.trusts = trusts;
    }

    /** Takes all the steps. */
    Run start(VmCell cell, OutputLog log, Boot planned, @Nullable Health health, StartMethod way) {
        reserve.makeRoom();
        return withHugePages(cell.record().resolved(), () -> {
            try (Undo reservations = new Undo();
                    Undo undo = new Undo()) {
                Spawned spawned = spawn(cell, planned, health, log.open(), way, Keeper.Role.WANTED, reservations, undo);
                return finish(cell, spawned, null, undo);
            }
        });
    }

    /** Takes the remaining steps, for a VM that has taken over a spare's folder. */
    Run startFrom(SpareVm spare, OutputLog log, @Nullable Health health) {
        try (Undo undo = new Undo()) {
            undo.add(spare::end);
            if (spare.warmed == null) {
                reserve.makeRoom();
            }
            log.open();
            spare.cell.launchAsSpare(health);
            spare.leavePool();
            networks.announce(spare.cell.record(), spare.cell.folder());
            Trace.mark(spare.warmed == null ? "take a waiting VMM" : "take a VM from the pool");
            return finish(spare.cell, spare.spawned, spare.warmed, undo);
        }
    }

    <T> T withHugePages(ResolvedSpec resolved, Supplier<T> start) {
        return resolved.machine().memory().hugePages()
                ? hugePages.start(resolved.machine().memoryMib(), start)
                : start.get();
    }

    void giveDisk(VmCell cell, Hypervisor hypervisor) {
        Disk disk = backends.storageFor(cell.record().resolved().backends())
                .create(cell.folder(), hypervisor.diskFormats());
        cell.intend(record -> record.withDisk(disk), false);
        Trace.mark("make the disk");
    }

    StartMethod bootOf(Starter.Plan plan) {
        return new StartMethod.Boot(
                plan.engine().hypervisor(),
                plan.guest(),
                Timeouts.seconds(backends.settings().boot_timeout()));
    }

    /** The reservations keep other starts off its ports, and must last until its network is ready. */
    Spawned spawn(
            VmCell cell,
            Boot planned,
            @Nullable Health health,
            Offsets logStart,
            StartMethod way,
            Keeper.Role role,
            Undo reservations,
            Undo undo) {
        reserve.require();
        VmRecord vm = cell.record();
        Mounts.requireUsable(cell.folder(), vm.resolved().mounts());
        Wiring wiring = networks.plan(cell, hypervisor(cell), reservations);
        cell.launch(planned.connected(wiring, logStart), health);
        if (role == Keeper.Role.WANTED) {
            networks.announce(cell.record(), cell.folder());
        }
        Trace.mark("plan the network");
        Optional<Duration> pageWait = Optional.of(
                        Timeouts.seconds(backends.settings().page_server_timeout()))
                .filter(_ -> way.isServed());
        Keeper keeper = launcher.launch(
                cell.record().machine(cell.folder()).with(wiring.hardware()),
                hypervisor(cell).diskFormats(),
                vm.resolved().machine().limits().processors(),
                way::describe,
                vm.plugged().devices(),
                wiring,
                pageWait,
                role);
        undo.add(keeper::killAndWait);
        if (vm.resolved().machine().memory().hugePages()) {
            hugePages.expect(way::awaitMemory);
        }
        Trace.mark("start the keeper and the VMM");
        return new Spawned(way, keeper, wiring, vm.state().status() == VmInfo.Status.CREATED, trusts);
    }

    /** Lets the guest run, and makes it this VM. */
    Agent wake(VmCell cell, Spawned spawned, Undo undo) {
        return wake(
                cell,
                spawned,
                undo,
                agent -> spawned.way().identify(gpus(cell, spawned.keeper(), agent), spawned.identity(cell)));
    }

    /** The same, with another first request. */
    Agent wake(VmCell cell, Spawned spawned, Undo undo, Consumer<Agent> first) {
        Keeper keeper = spawned.keeper();
        try {
            Runnable load = () -> spawned.way().load(cell.record().machine(cell.folder()), keeper.vmmPid());
            // A sandbox opens the files of its shares again as it loads.
            boolean loadsLast = hypervisor(cell) instanceof Sandboxing;
            if (!loadsLast) {
                load.run();
            }
            Agent agent = connect(cell, keeper);
            undo.add(agent.link());
            if (spawned.way().hasWorkload()) {
                mounts.shares().serve(cell.folder(), cell.record().resolved(), agent);
            }
            if (loadsLast) {
                load.run();
            }
            // The workload may use the network with its first instruction.
            keeper.awaitReady(agent.timeout());
            networks.guard(cell, keeper);
            Trace.mark("wait for the network");
            first.accept(agent);
            return agent;
        } catch (RametException e) {
            throw explain(e, cell, keeper, spawned.way() instanceof StartMethod.Restore);
        }
    }

    /** Reconnects to a VM that an earlier daemon started. */
    public Run adopt(VmCell cell, Keeper keeper, OutputLog log) {
        Offsets logged = log.open();
        networks.adopt(cell, keeper);
        Agent agent = connect(cell, keeper);
        mounts.shares().adopt(cell.folder(), cell.record().resolved(), agent);
        return Run.resumed(keeper, agent, agent.attach(GuestChannel.MAIN, logged));
    }

    Agent connect(VmCell cell, Keeper keeper) {
        GuestLink link = new GuestLink(() -> machine(cell, keeper).openLink());
        keeper.whenGone(() -> link.closeWhenDrained(Timeouts.seconds(2)));
        return new Agent(link, guestTimeout(), () -> cell.record().spec());
    }

    Duration guestTimeout() {
        return Timeouts.seconds(backends.settings().guest_timeout());
    }

    public Machine machine(VmCell cell, Keeper keeper) {
        return hypervisor(cell).machine(cell.record().machine(cell.folder()), keeper.vmmPid());
    }

    public BalloonDevice balloon(VmCell cell, Keeper keeper) {
        if (cell.record().resolved().machine().memory().balloonMib() == null
                || !(hypervisor(cell) instanceof Ballooning able)) {
            throw RametException.unsupported("the VM " + cell.record().name()
                    + " has no balloon; run it with --balloon 0 to give it an empty one");
        }
        return new BalloonDevice(able, cell.record().machine(cell.folder()), keeper.vmmPid());
    }

    /** Looked up at each use, since its bundle may have been replaced. */
    public Hypervisor hypervisor(VmCell cell) {
        return backends.hypervisorOf(cell.record().resolved().machine());
    }

    private VmGpus gpus(VmCell cell, Keeper keeper, Agent agent) {
        return new VmGpus(new RunningVm(cell, keeper, agent), hypervisor(cell));
    }

    private Run finish(VmCell cell, Spawned spawned, @Nullable Agent warmed, Undo undo) {
        Agent agent = warmed == null ? wake(cell, spawned, undo) : unpark(cell, spawned, warmed);
        Keeper keeper = spawned.keeper();
        boolean hasWorkload = spawned.way().hasWorkload();
        try {
            if (warmed == null && !hasWorkload) {
                mountImage(cell, agent);
            }
            int target = Objects.requireNonNullElse(
                    cell.record().resolved().machine().memory().balloonMib(), 0);
            if (target > 0) {
                balloon(cell, keeper).set(target);
                Trace.mark("fill the balloon");
            }
            Run run = hasWorkload
                    ? resumeWorkload(cell, keeper, agent)
                    : Run.begun(keeper, agent, startWorkload(cell, spawned, agent));
            cell.started(keeper.vmmPid());
            if (cell.record().resolved().hasWorkload()) {
                new StagedCopies(cell).clear();
            }
            Trace.mark("record the start");
            undo.keep();
            return run;
        } catch (RametException e) {
            throw explain(e, cell, keeper, false);
        }
    }

    private Agent unpark(VmCell cell, Spawned spawned, Agent agent) {
        try {
            machine(cell, spawned.keeper()).resume();
            Trace.mark("resume the VMM");
            agent.renew(spawned.identity(cell));
            return agent;
        } catch (RametException e) {
            throw explain(e, cell, spawned.keeper(), true);
        }
    }

    private static void mountImage(VmCell cell, Agent agent) {
        VmRecord vm = cell.record();
        agent.mountImage(cell.folder());
        VmRecord.Origin origin = vm.origin();
        if (origin != null && origin.diskOnly()) {
            agent.renewKeys(vm.machineId());
        }
    }

    private Run resumeWorkload(VmCell cell, Keeper keeper, Agent agent) {
        GuestChannel workload = agent.attach(GuestChannel.MAIN, Offsets.START);
        gpus(cell, keeper, agent).resumeParked();
        new StagedCopies(cell).deliver(agent);
        RestoreHooks.run(cell.record(), agent);
        return Run.resumed(keeper, agent, workload);
    }

    private GuestChannel startWorkload(VmCell cell, Spawned spawned, Agent agent) {
        ResolvedSpec resolved = cell.record().resolved();
        StagedCopies staged = new StagedCopies(cell);
        if (!resolved.mounts().isEmpty()
                || !staged.isEmpty()
                || !resolved.hasWorkload()
                || resolved.gpus() != null
                || resolved.machine().nested()
                || !resolved.spec().security().equals(SecuritySpec.DEFAULTS)
                || new Drives(cell.folder(), List.of()).hasSystem()) {
            agent.prepareContainer(
                    resolved.process().privileged(), resolved.spec().security());
            Trace.mark("make the container");
            mounts.attach(cell.folder(), resolved, spawned.isFirstStart(), agent);
            Trace.mark("mount the volumes");
            gpus(cell, spawned.keeper(), agent).plugIn();
            if (resolved.machine().nested()) {
                GuestKvm.provide(
                        backends.profileFor(resolved.machine()).prepare(Progress.SILENT),
                        cell.record().boot().accelerator(),
                        agent);
            }
            staged.deliver(agent);
            trusts.of(resolved.spec()).ifPresent(agent::trust);
        }
        if (!resolved.hasWorkload()) {
            return agent.attach(GuestChannel.MAIN, Offsets.START);
        }
        return agent.startWorkload(cell.record());
    }

    private static RametException explain(RametException failure, VmCell cell, Keeper keeper, boolean restoring) {
        if (failure instanceof StartFailure || Thread.currentThread().isInterrupted()) {
            return failure;
        }
        // A dying VMM breaks its sockets a moment before its keeper has written why.
        boolean endedByItself = keeper.awaitGone(Duration.ofMillis(500));
        keeper.killAndWait();
        Postmortem found = Postmortem.of(cell.folder());
        // A VMM may refuse a request with a good reason, and then exit.
        String answer = failure.getCause() instanceof IOException ? "; " + failure.getMessage() : "";
        RametException explained = new RametException(
                RametException.Kind.FAILED,
                "the VM did not start: " + (endedByItself ? found.cause() + answer : failure.getMessage())
                        + found.details(),
                failure);
        return restoring ? new Unrestorable(explained) : explained;
    }
}
