package dev.ramet.core.internal.lifecycle;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.VmInfo.Status;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.launch.Run;
import dev.ramet.core.internal.launch.StartSteps;
import dev.ramet.core.internal.launch.VmFolder;
import dev.ramet.core.internal.link.ClientMarks;
import dev.ramet.core.internal.log.OutputLog;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.VmState;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/** Takes a VM over from an earlier daemon, and gives back whatever that left half done. */
record Adoption(VmCell cell, OutputLog log, StartSteps steps, Backends backends, Lifecycle lifecycle) {
    private static final Duration SETTLE_PAUSE = Duration.ofMillis(200);

    void run() {
        VmState found = cell.state();
        Optional<Keeper> keeper = Keeper.find(cell.folder());
        boolean neverReported = cell.record().awaitsRestore()
                && (found.status() != Status.CREATED || cell.record().foreground());
        if (found.status() == Status.STARTING) {
            keeper.ifPresent(Keeper::killAndWait);
            lifecycle.ended(VmState.Outcome.now(null, "the daemon ended while the VM was starting"), false);
        } else if (!found.hasVmm()) {
            // It may have been in the middle of a maintenance boot, or have been given a spare.
            keeper.ifPresent(Keeper::killAndWait);
            lifecycle.releaseHost();
            if (cell.record().mayHaveSpare()) {
                VmFolder.dropMachine(cell);
            }
        } else if (keeper.isPresent()) {
            ClientMarks marks = new ClientMarks(cell.folder());
            boolean marked = marks.areKept();
            boolean inputLost = marks.isInputTiedToDaemon();
            Run run = adoptRun(keeper.get());
            if (inputLost) {
                run.workload().closeInput();
            }
            lifecycle.inBackground(() -> settle(run, marks, marked));
        } else {
            Supervisor.conclude(cell, false, lifecycle::ended);
        }
        if (neverReported || (found.status() == Status.CREATED && cell.record().removeOnExit())) {
            lifecycle.remove(true);
        }
        lifecycle.removeIfDisposable();
    }

    private Run adoptRun(Keeper keeper) {
        try (Undo undo = new Undo()) {
            undo.add(keeper::leave);
            Run run = steps.adopt(cell, keeper, log);
            lifecycle.supervise(run);
            undo.keep();
            return run;
        }
    }

    /** A crash during a snapshot or a pause leaves the VM stopped and frozen. Its hypervisor's bundle may be late. */
    private void settle(Run run, ClientMarks marks, boolean marked) {
        try {
            while (!trySettle(run) && !run.keeper().isGone()) {
                Thread.sleep(SETTLE_PAUSE);
            }
            Set<Long> inherited = run.agent().link().awaitWelcome(Duration.ofDays(3650));
            if (marked) {
                run.agent().closeUnclaimed(marks.withoutReturningClient(inherited));
            }
            Thread.sleep(Timeouts.seconds(backends.settings().reattach_timeout()));
            run.agent().closeUnclaimed(inherited);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean trySettle(Run run) {
        try {
            return lifecycle.exclusively(() -> {
                if (cell.state().status() == Status.RUNNING) {
                    lifecycle.resume(run);
                }
                return true;
            });
        } catch (RametException e) {
            return false;
        }
    }
}
