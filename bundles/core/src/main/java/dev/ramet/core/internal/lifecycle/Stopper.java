package dev.ramet.core.internal.lifecycle;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Signals;
import dev.ramet.core.internal.launch.Run;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.VmState;
import dev.ramet.support.Cancellation;
import java.time.Duration;
import java.util.Objects;

/** Ends the workload of one run: first by asking, then by force. */
record Stopper(VmCell cell, Run run) {
    /**
     * Sends the stop signal and waits. This is the part of a stop that can be cancelled.
     *
     * @param onlyIfNoticed whether to skip the wait for a workload that cannot notice the signal
     */
    void ask(int signal, Duration grace, boolean onlyIfNoticed) {
        if (!grace.isPositive()) {
            return;
        }
        killIfUnresponsive(() -> {
            if (signal(signal) || !onlyIfNoticed) {
                cell.await(this::isOver, grace);
            }
        });
    }

    /** Returns once the VMM has gone. */
    void force() {
        killIfUnresponsive(() -> {
            if (!isOver(cell.state())) {
                signal(Signals.KILL);
            }
            if (cell.await(this::isOver, run.agent().timeout()).isEmpty()) {
                run.keeper().killAndWait();
            }
        });
        awaitGone();
    }

    void cutPower() {
        run.keeper().killAndWait();
        awaitGone();
    }

    private void awaitGone() {
        cell.await(state -> !state.hasVmm()
                || !Objects.equals(cell.record().boot().pid(), run.keeper().vmmPid()));
    }

    void killIfUnresponsive(Runnable request) {
        try {
            request.run();
        } catch (RametException e) {
            Cancellation.rethrowIfCancelled(e);
            // A guest that is already shutting down answers no more requests; one that hangs is ended here.
            if (!isOver(cell.state())) {
                run.keeper().killAndWait();
            }
        }
    }

    private boolean signal(int signal) {
        return run.workload().signalAndAsk(signal, run.agent().timeout());
    }

    private boolean isOver(VmState state) {
        return !state.hasVmm() || state.outcome() != null || run.keeper().isGone();
    }
}
