package dev.ramet.core.internal.lifecycle;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.core.internal.host.VmSettings;
import dev.ramet.core.internal.keeper.Postmortem;
import dev.ramet.core.internal.launch.Run;
import dev.ramet.core.internal.link.ClientMarks;
import dev.ramet.core.internal.link.Ending;
import dev.ramet.core.internal.log.OutputLog;
import dev.ramet.core.internal.model.Drives;
import dev.ramet.core.internal.model.LifecycleEvent;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.VmState;
import dev.ramet.support.Timeouts;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Watches one run on threads of its own: logs its output, checks its health, and shuts it down when the workload ends. */
final class Supervisor {
    private static final Logger LOG = System.getLogger(Supervisor.class.getName());
    private static final Duration FULL_DISK_PAUSE = Duration.ofSeconds(1);

    /** Told once the VMM is gone. */
    interface Listener {
        void ended(VmState.Outcome outcome, boolean reboot);
    }

    private final VmCell cell;
    private final Run run;
    private final OutputLog log;
    private final ClientMarks marks;
    private final long segmentBytes;

    private final Supplier<List<MountSpec>> outlivingMounts;
    private final Thread pump;
    private final Thread health;

    private volatile boolean left;
    private volatile boolean diskDiscarded;
    private volatile @Nullable String exitReason;

    Supervisor(
            VmCell cell,
            Run run,
            OutputLog log,
            VmSettings settings,
            Listener listener,
            Runnable beforeFirstHealthy,
            Supplier<List<MountSpec>> outlivingMounts) {
        this.outlivingMounts = outlivingMounts;

        this.cell = cell;
        this.run = run;
        this.log = log;
        marks = new ClientMarks(cell.folder());
        segmentBytes = (long) settings.log_mib() << 20;
        pump = Thread.ofVirtual().name("supervisor " + cell.record().name()).unstarted(() -> supervise(listener));
        health = Thread.ofVirtual()
                .name("health " + cell.record().name())
                .unstarted(new HealthWatch(cell, run.agent(), log, beforeFirstHealthy));
    }

    void start() {
        run.agent().link().keepMarksIn(marks);
        health.start();
        pump.start();
    }

    Run run() {
        return run;
    }

    /** The VM is being removed, so its disk need not be flushed. */
    void discardDisk() {
        diskDiscarded = true;
    }

    /** Ramet itself is about to kill the workload. */
    void explainExit(String reason) {
        exitReason = reason;
    }

    /** Stops watching, and leaves the VM running for the next daemon. */
    void leave() {
        left = true;
        health.interrupt();
        dismissClients();
        pump.interrupt();
        run.agent().link().close();
        try {
            pump.join(Timeouts.seconds(10));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        // Last, since the keeper takes over the log and the link.
        run.keeper().leave();
    }

    /** Ends what cannot outlast this daemon. What the guest misses of that, the next daemon ends. */
    private void dismissClients() {
        boolean endsInput = marks.isInputTiedToDaemon();
        if (endsInput) {
            run.workload().closeInput();
        }
        try {
            if ((run.agent().link().closeUnresumable() || endsInput)
                    && cell.state().status() != VmInfo.Status.PAUSED) {
                // Signal 0 does nothing, but its answer shows that all before it has arrived.
                run.workload().signalAndAsk(0, Timeouts.seconds(2));
            }
        } catch (RametException e) {
            LOG.log(Level.DEBUG, "the guest did not confirm the end of its commands", e);
        }
    }

    private void supervise(Listener listener) {
        // An attached client sets its workload's pace, and starts a daemon by itself.
        if (!cell.record().foreground()) {
            run.keeper().standInWhileAway(cell.record().resolved().mounts().size(), segmentBytes);
        }
        Ending ending;
        try {
            logOutput();
            ending = run.workload().awaitEnding();
        } catch (RametException | InterruptedException e) {
            ending = new Ending.Lost(String.valueOf(e.getMessage()));
        }
        health.interrupt();
        if (left) {
            return;
        }
        if (ending instanceof Ending.Exited(int status)) {
            cell.note(new LifecycleEvent.WorkloadEnded(new VmState.Outcome(
                    status,
                    exitReason,
                    Instant.now(),
                    status == 128 + Signals.KILL && Postmortem.of(cell.folder()).killedForMemory())));
        }
        boolean vmmEndedFirst = run.keeper().isGone();
        if (!(ending instanceof Ending.Lost)) {
            shutDownGuest();
        }
        if (left) {
            return;
        }
        run.keeper().killAndWait();
        if (!cell.record().resolved().mounts().isEmpty()) {
            // Its shares must have let go of their files before those are deleted.
            run.agent().link().closeWhenDrained(Timeouts.seconds(2));
        }
        if (ending instanceof Ending.Lost(String reason) && !vmmEndedFirst) {
            marks.clear();
            listener.ended(VmState.Outcome.now(null, reason), false);
        } else {
            conclude(cell, ending instanceof Ending.Reboot, listener);
        }
    }

    /** Reports the end of a VM whose VMM is gone, from its keeper's files. */
    static void conclude(VmCell cell, boolean rebootAsked, Listener listener) {
        new ClientMarks(cell.folder()).clear();
        Postmortem found = Postmortem.of(cell.folder());
        boolean reboot = rebootAsked || found.rebooted();
        listener.ended(VmState.Outcome.now(null, reboot ? "it was stopped during a reboot" : found.cause()), reboot);
    }

    /** The agent holds output until the next read acknowledges it, so a full disk delays it and loses none. */
    private void logOutput() throws InterruptedException {
        for (Optional<Output> output = run.workload().next();
                output.isPresent();
                output = run.workload().next()) {
            while (!tryAppend(output.get()) && !run.keeper().isGone()) {
                Thread.sleep(FULL_DISK_PAUSE);
            }
        }
    }

    private boolean tryAppend(Output output) {
        try {
            log.append(output, segmentBytes);
            return true;
        } catch (IOException e) {
            LOG.log(Level.WARNING, "cannot write the log of " + cell.record().name() + ": " + e.getMessage());
            return false;
        }
    }

    /** A disk that outlives the VM is frozen too, which leaves it clean for a reader that cannot replay its journal. */
    private void shutDownGuest() {
        try {
            run.agent().drainExecs();
            boolean rebooting = cell.state().outcome() == null;
            List<MountSpec> written = outlivingMounts.get().stream()
                    .filter(mount -> !mount.readOnly())
                    .toList();
            if (rebooting
                    || !written.isEmpty()
                    || !(diskDiscarded || cell.record().removeOnExit())) {
                run.agent().syncDisks();
            }
            if (written.stream().anyMatch(Drives::isDrive)) {
                run.agent().freezeDisk();
            }
        } catch (RametException e) {
            LOG.log(Level.DEBUG, "the guest was not shut down in order", e);
        }
    }
}
