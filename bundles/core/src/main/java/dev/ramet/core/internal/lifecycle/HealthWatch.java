package dev.ramet.core.internal.lifecycle;

import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.HealthLog;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo.Health;
import dev.ramet.api.vm.VmInfo.Status;
import dev.ramet.core.internal.health.Check;
import dev.ramet.core.internal.health.HealthChecks;
import dev.ramet.core.internal.health.HealthSchedule;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.log.OutputLog;
import dev.ramet.core.internal.model.LifecycleEvent;
import dev.ramet.core.internal.model.SpecResolver;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.VmRecord;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Instant;

/** Runs the health check of one run of a VM, and keeps its results in the VM's state, until the thread is interrupted. */
record HealthWatch(VmCell cell, Agent agent, OutputLog log, Runnable beforeFirstHealthy) implements Runnable {
    private static final Logger LOG = System.getLogger(HealthWatch.class.getName());

    @Override
    public void run() {
        HealthSpec spec = cell.record().resolved().health();
        try {
            if (spec != null) {
                watch(spec);
            }
        } catch (InterruptedException | RametException e) {
            LOG.log(Level.DEBUG, "the health check ends with its VM", e);
        }
    }

    private void watch(HealthSpec spec) throws InterruptedException {
        Check check = HealthChecks.check(
                spec,
                agent,
                arguments -> SpecResolver.exec(cell.record(), ProcessSpec.of(arguments), Vm.Place.CONTAINER),
                () -> log.read(cell.record().boot().logStart(), true));
        VmRecord found = cell.record();
        HealthSchedule schedule = new HealthSchedule(
                spec,
                requireNonNullElse(found.boot().started(), Instant.now()),
                requireNonNullElse(found.state().health(), Health.STARTING),
                found.healthLog());
        // A line that has matched stays matched.
        while (spec.kind() != HealthSpec.Kind.LOG || schedule.health() != Health.HEALTHY) {
            Thread.sleep(schedule.pause(Instant.now()));
            cell.await(state -> state.status() != Status.PAUSED);
            HealthLog.Probe probe = check.run();
            if (Thread.interrupted()) {
                return;
            }
            // A check that a pause has caught says nothing about the workload.
            if (probe.passed() || cell.state().status() != Status.PAUSED) {
                schedule.add(probe);
                report(schedule.health(), schedule.log());
            }
        }
    }

    /** Only a new verdict is worth a write to the disk. */
    private void report(Health verdict, HealthLog probes) {
        Health before = cell.state().health();
        if (verdict == Health.HEALTHY && before == Health.STARTING) {
            beforeFirstHealthy.run();
        }
        cell.remember(vm -> vm.withHealthLog(probes));
        if (verdict != before) {
            cell.note(new LifecycleEvent.HealthChecked(verdict));
        }
    }
}
