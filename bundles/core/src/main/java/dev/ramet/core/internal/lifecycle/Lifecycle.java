package dev.ramet.core.internal.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Machine;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.vm.Balloon;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.StartFailure;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.VmInfo.Status;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.launch.BalloonDevice;
import dev.ramet.core.internal.launch.MaintenanceBoot;
import dev.ramet.core.internal.launch.Recipe;
import dev.ramet.core.internal.launch.Run;
import dev.ramet.core.internal.launch.RunningVm;
import dev.ramet.core.internal.launch.SpareVm;
import dev.ramet.core.internal.launch.StartSteps;
import dev.ramet.core.internal.launch.Starter;
import dev.ramet.core.internal.launch.StartupSnapshots;
import dev.ramet.core.internal.launch.VmFolder;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.log.OutputLog;
import dev.ramet.core.internal.model.LifecycleEvent;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.core.internal.model.SpecResolver;
import dev.ramet.core.internal.model.Transitions;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.core.internal.model.VmState;
import dev.ramet.support.Folders;
import dev.ramet.support.Mutex;
import dev.ramet.support.NameLocks;
import dev.ramet.support.Terms;
import dev.ramet.support.Undo;
import dev.ramet.support.Uninterruptible;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Carries out what happens to one VM, by the rules in {@link Transitions}. It does one thing at a time; waiting for the workload is done outside that lock. */
final class Lifecycle {
    private static final Logger LOG = System.getLogger(Lifecycle.class.getName());

    private final VmCell cell;
    private final OutputLog log;
    private final Backends backends;
    private final Starter starter;
    private final StartSteps steps;
    private final StartupSnapshots startupSnapshots;
    private final GpuLease gpus;
    private final AnonymousVolumes volumes;
    private final SharedVolumes sharing;
    private final VmTable table;
    private final Mutex mutex = new Mutex();
    private final AtomicInteger stopsUnderWay = new AtomicInteger();
    private final BackgroundTasks background;

    /** Processes that were made ahead in its folder, until its first start. */
    private final AtomicReference<@Nullable SpareVm> spare;

    private volatile @Nullable Supervisor supervisor;

    private final RestartDelay delay = new RestartDelay();
    private volatile boolean removed;
    private volatile boolean entered;

    Lifecycle(
            VmCell cell,
            OutputLog log,
            @Nullable SpareVm spare,
            Backends backends,
            Starter starter,
            StartSteps steps,
            StartupSnapshots startupSnapshots,
            GpuLease gpus,
            AnonymousVolumes volumes,
            SharedVolumes sharing,
            VmTable table) {
        this.sharing = sharing;
        this.cell = cell;
        this.log = log;
        this.spare = new AtomicReference<>(spare);
        this.backends = backends;
        this.starter = starter;
        this.steps = steps;
        this.startupSnapshots = startupSnapshots;
        this.gpus = gpus;
        this.volumes = volumes;
        this.table = table;
        background = new BackgroundTasks(name());
    }

    void adopt() {
        if (cell.state() instanceof VmState.Restarting) {
            scheduleRestart();
        }
        new Adoption(cell, log, steps, backends, this).run();
    }

    <T> T exclusively(Supplier<T> transition) {
        return mutex.get(transition);
    }

    /** The current run, once a start that is under way has finished. */
    Optional<Run> run() {
        cell.await(state -> state.status() != Status.STARTING);
        // A start publishes its state a moment before its supervisor.
        Supervisor current = supervisor;
        return (current != null ? Optional.of(current) : exclusively(() -> Optional.ofNullable(supervisor)))
                .map(Supervisor::run);
    }

    Run requireRun() {
        return run().orElseThrow(() -> RametException.conflict(
                "the VM " + name() + " is not running; \"ramet start " + name() + "\" boots it"));
    }

    Machine machine(Run run) {
        return steps.machine(cell, run.keeper());
    }

    void boot(Progress progress) {
        start(
                () -> {
                    try (NameLocks.Hold _ = sharing.prepare(cell, this, progress)) {
                        return cell.record().awaitsRestore()
                                ? starter.restoreLate(cell, log, spare.getAndSet(null))
                                : starter.start(cell, log, spare.getAndSet(null), progress);
                    }
                },
                progress);
    }

    /** A start by a user begins the restart policy's count afresh. */
    void bootForUser(Progress progress) {
        mutex.run(() -> {
            if (cell.state().isAtRest()) {
                cell.remember(vm -> vm.withRestarts(0));
            }
            boot(progress);
        });
    }

    /** Gives up what was made ahead for it, which no longer fits its spec. */
    void dropSpare() {
        if (spare.get() != null) {
            endSpare();
            VmFolder.dropMachine(cell);
        }
    }

    /** The caller holds the lock. */
    MaintenanceBoot bootForMaintenance() {
        try (NameLocks.Hold _ = sharing.hold(cell)) {
            return bootForMaintenance(cell.record().resolved().mounts());
        }
    }

    /** The mounts begin with its own, in their order. */
    MaintenanceBoot bootForMaintenance(List<MountSpec> mounts) {
        requirePresent();
        if (cell.record().awaitsRestore()) {
            throw RametException.conflict("the files of the clone " + name() + " can be reached once it has started");
        }
        endSpare();
        return starter.bootForMaintenance(cell, mounts);
    }

    void requirePresent() {
        if (removed) {
            throw RametException.notFound("the VM " + name() + " has been removed");
        }
    }

    /** The caller holds the lock. Clones of a workload that has had its stop signal would exit at once. */
    void requireNotStopping() {
        if (stopsUnderWay.get() > 0) {
            throw RametException.conflict("the VM " + name() + " is being stopped");
        }
    }

    void restore(Recipe recipe) {
        start(() -> starter.restore(cell, log, spare.getAndSet(null), recipe), Progress.SILENT);
    }

    private void start(Supplier<Run> launch, Progress progress) {
        mutex.run(() -> {
            requirePresent();
            if (supervisor != null) {
                return;
            }

            try {
                supervise(gpus.during(launch, progress));
                if (!cell.record().removeOnExit()) {
                    inBackground(cell::syncSoon);
                }
            } catch (RuntimeException | LinkageError e) {
                // A bundle that lacks a class must not leave the VM starting for ever.
                VmState.Outcome outcome = VmState.Outcome.now(
                        e instanceof StartFailure failure ? failure.status() : null, e.getMessage());
                Uninterruptible.run(() -> apply(new LifecycleEvent.StartFailed(outcome)));
                throw e;
            }
        });
    }

    void supervise(Run run) {
        Supervisor fresh = new Supervisor(
                cell,
                run,
                log,
                backends.settings(),
                this::ended,
                () -> cacheStartup(run),
                () -> volumes.outlivingMounts(cell.record()));
        supervisor = fresh;
        fresh.start();
    }

    /** Whatever a user has run in it by now may be secret, and would reach the next run. */
    private void cacheStartup(Run run) {
        startupSnapshots.claim(cell, run).ifPresent(claim -> {
            try (claim) {
                mutex.run(() -> {
                    if (!entered) {
                        claim.store(running(run));
                    }
                });
            }
        });
    }

    /** Called before a user's command is started. It waits for a startup snapshot that is being taken. */
    void noteEntry(Run run) {
        if (run.startupKey() != null && !entered) {
            mutex.run(() -> entered = true);
        }
    }

    RunningVm running(Run run) {
        return new RunningVm(cell, run.keeper(), run.agent());
    }

    Balloon balloon(@Nullable Integer targetMib) {
        Run run = requireRun();
        return mutex.get(() -> {
            BalloonDevice device = steps.balloon(cell, run.keeper());
            ResolvedSpec resolved = cell.record().resolved();
            if (targetMib == null) {
                return new Balloon(requireNonNull(resolved.machine().memory().balloonMib()), device.actualMib());
            }
            if (cell.state() instanceof VmState.Paused) {
                throw RametException.conflict("the VM " + name() + " is paused, so its balloon cannot move");
            }
            SpecResolver.requireRoomForBalloon(targetMib, resolved.machine().memoryMib());
            cell.intend(
                    vm -> vm.changeSpec(spec -> spec.withMachine(
                            spec.machine().withMemory(spec.machine().memory().withBalloon(targetMib)))),
                    false);
            return new Balloon(targetMib, device.set(targetMib));
        });
    }

    void ended(VmState.Outcome outcome, boolean reboot) {
        mutex.run(() -> {
            supervisor = null;
            apply(new LifecycleEvent.VmmEnded(outcome, reboot, stopsUnderWay.get() > 0));
        });
    }

    private void apply(LifecycleEvent event) {
        if (cell.record().on(event).effects().contains(Transitions.Action.RELEASE_HOST)) {
            gpus.release();
            releaseHost();
        }
        for (Transitions.Effect effect : cell.note(event)) {
            switch (effect) {
                // The cell announces.
                case Transitions.Announce _ -> {}
                // Whoever reads the log finds the exit status once it ends.
                case Transitions.Action.RELEASE_HOST -> {
                    if (cell.state().isAtRest() || !cell.record().foreground()) {
                        log.close();
                    }
                }
                case Transitions.Action.RESTART -> scheduleRestart();
                case Transitions.Action.BOOT -> inBackground(this::reboot);
                case Transitions.Action.REMOVE -> remove(true);
                case Transitions.Action.KILL_AND_REMOVE -> forceRemove(Duration.ZERO, true);
            }
        }
    }

    private void scheduleRestart() {
        VmState waiting = cell.state();
        Duration pause = delay.after(cell.record());
        inBackground(() -> {
            cell.await(state -> !state.equals(waiting), pause);
            mutex.run(() -> {
                if (cell.state().equals(waiting) && stopsUnderWay.get() == 0) {
                    cell.remember(vm -> vm.withRestarts(vm.restarts() + 1));
                    boot(Progress.SILENT);
                }
            });
        });
    }

    void explainNextExit(String reason) {
        Optional.ofNullable(supervisor).ifPresent(current -> current.explainExit(reason));
    }

    /** Ends the VMM at once. */
    void cutPower() {
        stopsUnderWay.incrementAndGet();
        try {
            new Stopper(cell, requireRun()).cutPower();
        } finally {
            stopsUnderWay.decrementAndGet();
        }
    }

    private void reboot() {
        try {
            boot(Progress.SILENT);
        } finally {
            removeIfDisposable();
        }
    }

    void releaseHost() {
        try {
            Keeper.release(cell.folder());
            // The next start is a cold boot, so a clone need not keep its snapshot's memory alive.
            Files.deleteIfExists(cell.folder().resolve(Snapshotting.MEMORY_FILE));
        } catch (IOException e) {
            LOG.log(Level.WARNING, e);
        }
    }

    void resume(Run run) {
        running(run).resume(steps.hypervisor(cell), failure -> LOG.log(Level.WARNING, failure.getMessage()));
    }

    /** Freezing first means that a paused VM can be snapshotted without running it. */
    void pause() {
        Run run = requireRun();
        mutex.run(() -> {
            requireAllowed(new LifecycleEvent.Pause());
            Machine machine = machine(run);
            try (Undo undo = new Undo()) {
                undo.add(() -> resume(run));
                run.agent().freeze();
                requireWorkload(run);
                machine.pause();
                undo.keep();
            }
            apply(new LifecycleEvent.Pause());
        });
    }

    /** The workload stands still for the work, which the guest's kernel and agent can do. */
    void whileFrozen(Agent agent, Runnable work) {
        mutex.run(() -> {
            try (Undo afterwards = new Undo()) {
                afterwards.add(agent::thaw);
                agent.freeze();
                work.run();
            }
        });
    }

    void unpause() {
        Run run = requireRun();
        mutex.run(() -> {
            requireAllowed(new LifecycleEvent.Unpause());
            // Refused before the record changes, if the hypervisor's bundle is away.
            machine(run);
            Uninterruptible.run(() -> {
                apply(new LifecycleEvent.Unpause());
                resume(run);
            });
        });
    }

    /** For a guest that has been frozen: the agent reports an exit before it confirms that. */
    void requireWorkload(Run run) {
        if (run.workload().hasEnded()) {
            throw RametException.conflict("the VM " + name() + " has exited");
        }
    }

    private void requireAllowed(LifecycleEvent event) {
        cell.record().on(event);
    }

    /** Returns once the VM has exited. Cancelled in the grace period, it leaves the VM as if never called. */
    void stop(int signal, Duration grace) {
        stop(signal, grace, Removal.NONE);
    }

    void forceRemove(Duration grace, boolean withVolumes) {
        stop(
                cell.record().resolved().lifecycle().stopSignal(),
                grace,
                withVolumes ? Removal.WITH_VOLUMES : Removal.KEEPING_VOLUMES);
    }

    /** Whether a stop goes on to remove the VM. */
    private enum Removal {
        NONE,
        KEEPING_VOLUMES,
        WITH_VOLUMES
    }

    private void stop(int signal, Duration grace, Removal removal) {
        boolean thenRemove = removal != Removal.NONE;
        stopsUnderWay.incrementAndGet();
        try {
            // A snapshot that is being taken ends first, and no other begins.
            mutex.run(() -> {});
            Optional<Stopper> stopper = run().map(run -> new Stopper(cell, run));
            stopper.ifPresent(current -> ask(current, signal, grace, thenRemove));
            Uninterruptible.run(() -> {
                if (thenRemove) {
                    cell.expectRemoval();
                    Optional.ofNullable(supervisor).ifPresent(Supervisor::discardDisk);
                }
                stopper.ifPresent(Stopper::force);
                mutex.run(() -> apply(new LifecycleEvent.Stop()));
                if (thenRemove) {
                    remove(removal == Removal.WITH_VOLUMES);
                }
            });
        } finally {
            stopsUnderWay.decrementAndGet();
        }
    }

    /** Returns early if the VM is removed, or given another term. */
    void removeAtEndOf(Term term) {
        Terms.enforce(
                term, () -> !removed && cell.record().term().equals(term), () -> apply(new LifecycleEvent.TermEnded()));
    }

    private void ask(Stopper stopper, int signal, Duration grace, boolean thenRemove) {
        if (thenRemove || grace.isZero()) {
            stopper.killIfUnresponsive(() -> requireReachable(stopper.run()));
        } else {
            requireReachable(stopper.run());
        }
        log.stopWaitingForClient();
        if (cell.state().status() == Status.PAUSED) {
            stopper.killIfUnresponsive(this::unpause);
        }
        stopper.ask(signal, grace, thenRemove);
    }

    /** A link that is up needs no hypervisor, but one that is down, or a paused VM, would wait for it in vain. */
    void requireReachable(Run run) {
        if (!run.agent().link().isConnected() || cell.state().status() == Status.PAUSED) {
            machine(run);
        }
    }

    void remove(boolean withVolumes) {
        mutex.run(() -> {
            if (!cell.state().isAtRest()) {
                throw RametException.conflict(
                        "the VM " + name() + " is running; stop it first, or use \"ramet rm -f\"");
            }
            if (removed) {
                return;
            }
            try {
                if (withVolumes || cell.record().removeOnExit()) {
                    // Before the record, which is all that says whose they are.
                    volumes.remove(cell.record());
                }
                // Without its record, the folder is swept up at the next start if this is cut short.
                log.openReaders();
                log.close();
                cell.stopStoring();
                Files.deleteIfExists(cell.folder().resolve(VmRecord.FILE));
                removed = true;
                table.forget(cell.record());
                endSpare();
                Keeper.release(cell.folder());
                Folders.delete(cell.folder());
            } catch (IOException e) {
                throw RametException.cannot("remove the VM " + name(), e);
            }
        });
    }

    /** A client that is attached gets the rest of the output first. */
    void removeIfDisposable() {
        mutex.run(() -> apply(new LifecycleEvent.Released()));
    }

    void inBackground(Runnable task) {
        background.start(task);
    }

    /** Lets go of the VM, which runs on. */
    void leave() {
        cell.stopStoring();
        background.cancel();
        endSpare();
        Supervisor current = supervisor;
        if (current != null) {
            current.leave();
        }
        log.close();
    }

    private void endSpare() {
        Optional.ofNullable(spare.getAndSet(null)).ifPresent(SpareVm::end);
    }

    private String name() {
        return cell.record().name();
    }
}
