package dev.ramet.core.internal.vm;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.device.DeviceLease;
import dev.ramet.api.hypervisor.Machine;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.vm.Balloon;
import dev.ramet.api.vm.StartFailure;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.VmInfo.Status;
import dev.ramet.core.internal.device.Plugged;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.log.OutputLog;
import dev.ramet.support.Folders;
import dev.ramet.support.Terms;
import dev.ramet.support.Turns;
import dev.ramet.support.Undo;
import dev.ramet.support.Uninterruptible;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The transitions of one VM. They take turns under one lock; waiting for the workload is done outside it. */
final class Lifecycle {
    private static final Logger LOG = System.getLogger(Lifecycle.class.getName());

    private final VmCell cell;
    private final OutputLog log;
    private final Starter starter;
    private final Backends backends;
    private final Runnable forget;
    private final Turns turns = new Turns();
    private final AtomicInteger stopsUnderWay = new AtomicInteger();
    private final Chores chores;

    /** Processes that were made ahead in its folder, until its first start. */
    private final AtomicReference<@Nullable SpareVm> spare;

    private volatile @Nullable Supervisor supervisor;

    private volatile boolean removed;
    private volatile boolean entered;

    Lifecycle(VmCell cell, OutputLog log, Starter starter, Runnable forget, @Nullable SpareVm spare) {
        this.spare = new AtomicReference<>(spare);
        this.cell = cell;
        this.log = log;
        this.starter = starter;
        backends = starter.backends();
        this.forget = forget;
        chores = new Chores(name());
    }

    <T> T exclusively(Supplier<T> transition) {
        return turns.get(transition);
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
        return run().orElseThrow(() ->
                new RametException("the VM " + name() + " is not running; \"ramet start " + name() + "\" boots it"));
    }

    Machine machine(Run run) {
        return starter.steps().machine(cell, run.keeper());
    }

    void boot(Progress progress) {
        start(
                () -> cell.record().awaitsRestore()
                        ? starter.restoreLate(cell, log, spare.getAndSet(null))
                        : starter.start(cell, log, spare.getAndSet(null), progress),
                progress);
    }

    /** The caller holds the turn. */
    Visit visit() {
        requirePresent();
        if (cell.record().awaitsRestore()) {
            throw new RametException("the files of the clone " + name() + " can be reached once it has started");
        }
        endSpare();
        return Visit.open(cell, starter, cell.record().blueprint().mounts());
    }

    void requirePresent() {
        if (removed) {
            throw new RametException("the VM " + name() + " has been removed");
        }
    }

    /** The caller holds the turn. Clones of a workload that has had its stop signal would exit at once. */
    void requireNotStopping() {
        if (stopsUnderWay.get() > 0) {
            throw new RametException("the VM " + name() + " is being stopped");
        }
    }

    void restore(Recipe recipe) {
        start(() -> starter.restore(cell, log, spare.getAndSet(null), recipe), Progress.SILENT);
    }

    private void start(Supplier<Run> launch, Progress progress) {
        turns.run(() -> {
            requirePresent();
            if (supervisor != null) {
                return;
            }

            try {
                supervise(withGpus(launch, progress));
                if (!cell.record().removeOnExit()) {
                    inBackground(cell::syncSoon);
                }
            } catch (RuntimeException e) {
                VmState.Outcome outcome = new VmState.Outcome(
                        e instanceof StartFailure failure ? failure.status() : null, e.getMessage());
                Uninterruptible.run(() -> markExited(outcome));
                throw e;
            }
        });
    }

    private Run withGpus(Supplier<Run> launch, Progress progress) {
        Blueprint blueprint = cell.record().blueprint();
        if (!blueprint.wantsGpus()) {
            return launch.get();
        }
        cell.intend(state -> state.with(Plugged.NOTHING), false);
        try (DeviceLease lease = starter.leases().take(requireNonNull(blueprint.gpus()), name(), progress)) {
            cell.intend(state -> state.with(new Plugged(lease.devices(), Plugged.Phase.AT_WORK)), false);
            return launch.get();
        }
    }

    void supervise(Run run) {
        Supervisor fresh = new Supervisor(
                cell,
                run,
                log,
                backends.settings(),
                this::ended,
                () -> cacheStartup(run),
                () -> starter.anonymousVolumes().outlivingMounts(cell.record()));
        supervisor = fresh;
        fresh.start();
    }

    /** Whatever a user has run in it by now may be secret, and would reach the next run. */
    private void cacheStartup(Run run) {
        Optional.ofNullable(run.startupKey())
                .flatMap(key -> key.now(cell, starter.steps().mounts.shares()))
                .map(StartupKey::text)
                .flatMap(starter.cache()::claim)
                .ifPresent(claim -> {
                    try (claim) {
                        turns.run(() -> {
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
            turns.run(() -> entered = true);
        }
    }

    RunningVm running(Run run) {
        return new RunningVm(cell, run.keeper(), run.agent());
    }

    Balloon balloon(@Nullable Integer targetMib) {
        Run run = requireRun();
        return turns.get(() -> {
            BalloonDevice device = starter.steps().balloon(cell, run.keeper());
            Blueprint blueprint = cell.record().blueprint();
            if (targetMib == null) {
                return new Balloon(requireNonNull(blueprint.memory().balloonMib()), device.actualMib());
            }
            requireStatus(Status.RUNNING, "is paused, so its balloon cannot move");
            BalloonDevice.requireRoom(targetMib, blueprint.memoryMib());
            cell.intend(blueprint.with(blueprint.memory().withBalloon(targetMib)));
            return new Balloon(targetMib, device.set(targetMib));
        });
    }

    void ended(VmState.Outcome outcome, boolean reboot) {
        turns.run(() -> {
            if (reboot && stopsUnderWay.get() == 0) {
                cell.note(state -> state.with(Status.STARTING), false);
                supervisor = null;
                inBackground(this::reboot);
            } else {
                supervisor = null;
                markExited(outcome);
                removeIfDisposable();
            }
        });
    }

    private void reboot() {
        try {
            boot(Progress.SILENT);
        } finally {
            removeIfDisposable();
        }
    }

    private void markExited(VmState.Outcome outcome) {
        // First, so that whoever waits for the exit can use the VM's addresses at once.
        release();
        cell.note(
                state -> state.with(outcome).with(Status.EXITED), !cell.record().removeOnExit());
        log.close();
    }

    private void release() {
        Blueprint blueprint = cell.record().blueprint();
        if (blueprint.wantsGpus()) {
            starter.leases()
                    .released(requireNonNull(blueprint.gpus()), cell.state().plugged());
        }
        releaseHost();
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
        running(run).resume(starter.steps().hypervisor(cell), failure -> LOG.log(Level.WARNING, failure.getMessage()));
    }

    /** Freezing first means that a paused VM can be snapshotted without running it. */
    void pause() {
        Run run = requireRun();
        turns.run(() -> {
            requireStatus(Status.RUNNING, "is not running, so it cannot be paused");
            Machine machine = machine(run);
            try (Undo undo = new Undo()) {
                undo.add(() -> resume(run));
                run.agent().freeze();
                machine.pause();
                undo.keep();
            }
            cell.note(state -> state.with(Status.PAUSED), false);
        });
    }

    void unpause() {
        Run run = requireRun();
        turns.run(() -> {
            requireStatus(Status.PAUSED, "is not paused");
            // Refused before the record changes, if the hypervisor's bundle is away.
            machine(run);
            Uninterruptible.run(() -> {
                cell.note(state -> state.with(Status.RUNNING), false);
                resume(run);
            });
        });
    }

    void requireStatus(Status wanted, String otherwise) {
        if (cell.state().status() != wanted) {
            throw new RametException("the VM " + name() + " " + otherwise);
        }
    }

    /** Returns once the VM has exited. Cancelled in the grace period, it leaves the VM as if never called. */
    void stop(int signal, Duration grace) {
        stop(signal, grace, Removal.NONE);
    }

    void forceRemove(Duration grace, boolean withVolumes) {
        stop(
                cell.record().blueprint().stopSignal(),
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
            turns.run(() -> {});
            Optional<Stopper> stopper = run().map(run -> new Stopper(cell, run));
            stopper.ifPresent(current -> ask(current, signal, grace, thenRemove));
            Uninterruptible.run(() -> {
                if (thenRemove) {
                    Optional.ofNullable(supervisor).ifPresent(Supervisor::discardDisk);
                }
                stopper.ifPresent(Stopper::force);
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
        try {
            while (!removed && cell.record().term().equals(term)) {
                if (Terms.isOver(term)) {
                    forceRemove(Duration.ZERO, true);
                } else {
                    Thread.sleep(Terms.POLL);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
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
        turns.run(() -> {
            if (cell.state().hasVmm()) {
                throw new RametException("the VM " + name() + " is running; stop it first, or use \"ramet rm -f\"");
            }
            if (removed) {
                return;
            }
            try {
                if (withVolumes || cell.record().removeOnExit()) {
                    // Before the record, which is all that says whose they are.
                    starter.anonymousVolumes().remove(cell.record());
                }
                // Without its record, the folder is swept up at the next start if this is cut short.
                log.openReaders();
                log.close();
                cell.stopStoring();
                Files.deleteIfExists(cell.folder().resolve(VmRecord.FILE));
                removed = true;
                forget.run();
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
        turns.run(() -> {
            VmState state = cell.state();
            if (cell.record().removeOnExit() && state.status() == Status.EXITED && !state.foreground()) {
                remove(true);
            }
        });
    }

    void inBackground(Runnable chore) {
        chores.start(chore);
    }

    /** Lets go of the VM, which runs on. */
    void leave() {
        cell.stopStoring();
        chores.cancel();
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
