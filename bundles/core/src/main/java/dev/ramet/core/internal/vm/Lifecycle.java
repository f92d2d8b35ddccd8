package dev.ramet.core.internal.vm;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Machine;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.StartFailure;
import dev.ramet.api.vm.VmInfo.Status;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.log.OutputLog;
import dev.ramet.support.Folders;
import dev.ramet.support.Undo;
import dev.ramet.support.Uninterruptible;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The transitions of one VM. They take turns under one lock; waiting for the workload is done outside it. */
final class Lifecycle {
    private static final Logger LOG = System.getLogger(Lifecycle.class.getName());
    private static final Duration SETTLE_PAUSE = Duration.ofMillis(200);

    private final VmCell cell;
    private final OutputLog log;
    private final Starter starter;
    private final Backends backends;
    private final Runnable forget;
    private final ReentrantLock turn = new ReentrantLock();
    private final Set<Thread> chores = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Supervisor supervisor;
    private volatile boolean stopping;
    private volatile boolean removed;

    Lifecycle(VmCell cell, OutputLog log, Starter starter, Backends backends, Runnable forget) {
        this.cell = cell;
        this.log = log;
        this.starter = starter;
        this.backends = backends;
        this.forget = forget;
    }

    <T> T exclusively(Supplier<T> transition) {
        try {
            turn.lockInterruptibly();
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
        try {
            return transition.get();
        } finally {
            turn.unlock();
        }
    }

    void inTurn(Runnable transition) {
        exclusively(() -> {
            transition.run();
            return true;
        });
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
        return starter.machine(cell, run.keeper());
    }

    String healthDetail() {
        Supervisor current = supervisor;
        return current == null ? "" : current.healthDetail();
    }

    void boot(Progress progress) {
        start(() -> starter.boot(cell, log, progress));
    }

    void restore(Snapshotting hypervisor, MemorySource memory) {
        start(() -> starter.restore(cell, log, hypervisor, memory));
    }

    private void start(Supplier<Run> launch) {
        inTurn(() -> {
            if (removed) {
                throw new RametException("the VM " + name() + " has been removed");
            }
            if (supervisor != null) {
                return;
            }
            stopping = false;
            try {
                supervise(launch.get());
            } catch (RuntimeException e) {
                VmState.Outcome outcome = new VmState.Outcome(
                        e instanceof StartFailure failure ? failure.status() : null, e.getMessage());
                Uninterruptible.run(() -> markExited(outcome));
                throw e;
            }
        });
    }

    private void supervise(Run run) {
        Supervisor fresh = new Supervisor(cell, run, log, backends.settings(), this::ended);
        supervisor = fresh;
        fresh.start();
    }

    private void ended(VmState.Outcome outcome, boolean reboot) {
        inTurn(() -> {
            if (reboot && !stopping) {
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
        cell.note(
                state -> state.with(outcome).with(Status.EXITED), !cell.record().removeOnExit() && !removed);
        log.close();
        try {
            // The next start is a cold boot, so a clone need not keep its snapshot's memory alive.
            Files.deleteIfExists(cell.folder().resolve(Snapshotting.MEMORY_FILE));
        } catch (IOException e) {
            LOG.log(Level.WARNING, e);
        }
    }

    /** Takes over from an earlier daemon, and gives back whatever it left half done. */
    void adopt() {
        VmState found = cell.state();
        Optional<Keeper> keeper = found.hasVmm() ? Keeper.find(cell.folder()) : Optional.empty();
        if (found.status() == Status.STARTING) {
            keeper.ifPresent(Keeper::killAndWait);
            ended(new VmState.Outcome(null, "the daemon ended while the VM was starting"), false);
        } else if (keeper.isPresent()) {
            Run run = adoptRun(keeper.get());
            inBackground(() -> settle(run));
        } else if (found.hasVmm()) {
            Supervisor.conclude(cell, false, this::ended);
        }
        // A clone that never ran was never reported to anyone.
        if (!removed
                && found.boot().pid() == null
                && cell.record().origin() != null
                && found.boot().memoryMode() != null) {
            remove();
        }
        removeIfDisposable();
    }

    private Run adoptRun(Keeper keeper) {
        try (Undo undo = new Undo()) {
            undo.add(keeper::leave);
            Run run = starter.adopt(cell, keeper, log);
            supervise(run);
            undo.keep();
            return run;
        }
    }

    /** A crash during a snapshot or a pause leaves the VM stopped and frozen. Its hypervisor's bundle may be late. */
    private void settle(Run run) {
        try {
            while (!trySettle(run) && !run.keeper().isGone()) {
                Thread.sleep(SETTLE_PAUSE);
            }
            Set<Long> inherited = run.agent().link().awaitWelcome(Duration.ofDays(3650));
            Thread.sleep(Duration.ofSeconds(backends.settings().reattach_timeout()));
            run.agent().closeUnclaimed(inherited);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean trySettle(Run run) {
        try {
            inTurn(() -> {
                if (cell.state().status() == Status.RUNNING) {
                    resume(run);
                }
            });
            return true;
        } catch (RametException e) {
            return false;
        }
    }

    void resume(Run run) {
        machine(run).resume();
        run.agent().thaw();
    }

    /** Freezing first means that a paused VM can be snapshotted without running it. */
    void suspend(Run run) {
        Machine machine = machine(run);
        try (Undo undo = new Undo()) {
            undo.add(() -> resume(run));
            run.agent().freeze();
            machine.pause();
            undo.keep();
        }
    }

    void pause() {
        Run run = requireRun();
        inTurn(() -> {
            requireStatus(Status.RUNNING, "is not running, so it cannot be paused");
            suspend(run);
            cell.note(state -> state.with(Status.PAUSED), false);
        });
    }

    void unpause() {
        Run run = requireRun();
        inTurn(() -> {
            requireStatus(Status.PAUSED, "is not paused");
            Machine machine = machine(run);
            Uninterruptible.run(() -> {
                cell.note(state -> state.with(Status.RUNNING), false);
                machine.resume();
                run.agent().thaw();
            });
        });
    }

    void requireStatus(Status wanted, String otherwise) {
        if (cell.state().status() != wanted) {
            throw new RametException("the VM " + name() + " " + otherwise);
        }
    }

    /**
     * Returns once the VM has exited.
     *
     * @param discard whether its disk is about to be deleted, so that only the workload's own ending matters
     */
    void stop(Duration grace, boolean discard) {
        stopping = true;
        Optional<Run> current = run();
        if (current.isEmpty()) {
            return;
        }
        Run run = current.get();
        // A start that was under way has cleared the flag.
        stopping = true;
        if (discard) {
            Optional.ofNullable(supervisor).ifPresent(Supervisor::discardDisk);
        }
        log.stopWaitingForClient();
        Predicate<VmState> over = state ->
                !state.hasVmm() || state.outcome() != null || run.keeper().isGone();
        Duration patience = run.agent().timeout();
        try {
            if (cell.state().status() == Status.PAUSED) {
                unpause();
            }
            boolean noticed = grace.isPositive()
                    && run.workload().signalAndAsk(cell.record().blueprint().stopSignal(), patience);
            if (cell.await(over, noticed || !discard ? grace : Duration.ZERO).isEmpty()) {
                run.workload().signalAndAsk(Signals.KILL, patience);
            }
            if (cell.await(over, patience).isEmpty()) {
                run.keeper().killAndWait();
            }
        } catch (RametException e) {
            if (Thread.currentThread().isInterrupted()) {
                throw e;
            }
            // A guest that is already shutting down answers no more requests; one that hangs is ended here.
            if (!over.test(cell.state())) {
                run.keeper().killAndWait();
            }
        }
        cell.await(state -> !state.hasVmm()
                || !Objects.equals(state.boot().pid(), run.keeper().vmmPid()));
    }

    void remove() {
        inTurn(() -> {
            if (cell.state().hasVmm()) {
                throw new RametException("the VM " + name() + " is running; stop it first, or use \"ramet rm -f\"");
            }
            if (removed) {
                return;
            }
            try {
                // Without its record, the folder is swept up at the next start if this is cut short.
                cell.stopStoring();
                Files.deleteIfExists(cell.folder().resolve(VmRecord.FILE));
                removed = true;
                forget.run();
                Folders.delete(cell.folder());
            } catch (IOException e) {
                throw RametException.cannot("remove the VM " + name(), e);
            }
        });
    }

    /** A client that is attached gets the rest of the output first. */
    void removeIfDisposable() {
        inTurn(() -> {
            VmState state = cell.state();
            if (cell.record().removeOnExit() && state.status() == Status.EXITED && !state.foreground()) {
                remove();
            }
        });
    }

    void inBackground(Runnable chore) {
        Thread thread = Thread.ofVirtual().name("chore " + name()).unstarted(() -> {
            try {
                chore.run();
            } catch (RametException e) {
                LOG.log(Level.DEBUG, "a chore of " + name() + " ended early", e);
            } finally {
                chores.remove(Thread.currentThread());
            }
        });
        chores.add(thread);
        thread.start();
    }

    /** Lets go of the VM, which runs on. */
    void leave() {
        cell.stopStoring();
        chores.forEach(Thread::interrupt);
        Supervisor current = supervisor;
        if (current != null) {
            current.leave();
        }
        log.close();
    }

    private String name() {
        return cell.record().name();
    }
}
