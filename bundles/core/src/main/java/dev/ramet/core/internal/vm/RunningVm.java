package dev.ramet.core.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.LayerSwitching;
import dev.ramet.api.hypervisor.Machine;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;

/** Suspends a VM whose VMM runs. The caller sees to it that nothing else acts on the VM meanwhile. */
record RunningVm(VmCell cell, Keeper keeper, Agent agent) implements Suspension {
    @Override
    public VmRecord record() {
        return cell.record();
    }

    @Override
    public Path folder() {
        return cell.folder();
    }

    @Override
    public <T> Captured<T> whileSuspended(Hypervisor hypervisor, boolean freezeDisk, Capture<T> capture)
            throws IOException {
        if (cell.state().outcome() != null || keeper.isGone()) {
            throw new RametException("the VM " + record().name() + " has exited");
        }
        Machine machine = hypervisor.machine(spec(), keeper.vmmPid());
        boolean paused = cell.state().status() == VmInfo.Status.PAUSED;
        if (!paused) {
            // Otherwise every clone would write the same pending data to a disk of its own.
            agent.syncDisks();
        }
        long began = System.nanoTime();
        T result;
        try (Undo afterwards = new Undo()) {
            if (!paused) {
                afterwards.add(() -> resume(machine));
                agent.freeze();
            } else if (freezeDisk) {
                // Only the kernel runs. The disk stays frozen until the workload is thawed.
                afterwards.add(machine::pause);
                machine.resume();
            }
            if (freezeDisk) {
                agent.freezeDisk();
            }
            machine.pause();
            Consumer<Disk> moveOn = hypervisor instanceof LayerSwitching switching ? switcher(switching) : null;
            result = capture.take(record(), spec(), keeper.vmmPid(), moveOn);
        }
        return new Captured<>(result, Duration.ofNanos(System.nanoTime() - began));
    }

    void resume(Machine machine) {
        machine.resume();
        agent.thaw();
    }

    private Consumer<Disk> switcher(LayerSwitching switching) {
        // The record names a new layer before the VM uses it; a crash in between is made good here.
        switching.switchToTopLayer(spec());
        return disk -> {
            cell.intend(state -> state.with(disk), true);
            switching.switchToTopLayer(spec());
        };
    }

    private MachineSpec spec() {
        return record().machine(cell.folder());
    }
}
