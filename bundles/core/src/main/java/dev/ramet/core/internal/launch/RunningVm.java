package dev.ramet.core.internal.launch;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.LayerSwitching;
import dev.ramet.api.hypervisor.Machine;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.core.internal.confinement.ServedDisks;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Suspends a VM whose VMM runs. The caller sees to it that nothing else acts on the VM meanwhile. */
public record RunningVm(VmCell cell, Keeper keeper, Agent agent) implements Suspension {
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
            throw RametException.conflict("the VM " + record().name() + " has exited");
        }
        Machine machine = hypervisor.machine(spec(), keeper.vmmPid());
        boolean paused = cell.state().status() == VmInfo.Status.PAUSED;
        boolean parks = !freezeDisk && !cell.record().plugged().devices().isEmpty();
        VmGpus gpus = new VmGpus(this, hypervisor);
        if (paused && parks) {
            throw RametException.conflict(
                    "the VM " + record().name() + " is paused, so its GPUs cannot be parked; unpause it");
        }
        if (!paused) {
            // Otherwise every clone would write the same pending data to a disk of its own.
            agent.syncDisks();
        }
        long began = System.nanoTime();
        AtomicReference<@Nullable RametException> aftermath = new AtomicReference<>();
        T result;
        try (Undo afterwards = new Undo()) {
            if (!paused) {
                afterwards.add(() -> resume(hypervisor, aftermath::set));
                if (parks) {
                    gpus.park();
                }
                agent.freeze();
                if (parks) {
                    gpus.detach();
                }
            } else if (freezeDisk || !agent.isPreparedForClones()) {
                // Only the kernel runs. A frozen disk stays so until the workload is thawed.
                afterwards.add(machine::pause);
                machine.resume();
            }
            if (freezeDisk) {
                agent.freezeDisk();
            } else if (!agent.isPreparedForClones()) {
                agent.prepareClones();
            }
            machine.pause();
            ServedDisks.flush(folder());
            Consumer<Disk> moveOn = hypervisor instanceof LayerSwitching switching ? switcher(switching) : null;
            result = capture.take(record(), spec(), keeper.vmmPid(), moveOn);
        } catch (RametException | IOException e) {
            if (aftermath.get() == null) {
                throw e;
            }
            throw new RametException(
                    e.getMessage() + "; and " + requireNonNull(aftermath.get()).getMessage(), e);
        }
        return new Captured<>(result, Duration.ofNanos(System.nanoTime() - began), aftermath.get());
    }

    /** Undoes whatever a pause or a snapshot has done. The workload runs on even if its GPUs cannot. */
    public void resume(Hypervisor hypervisor, Consumer<RametException> ifGpusFail) {
        VmGpus gpus = new VmGpus(this, hypervisor);
        hypervisor.machine(spec(), keeper.vmmPid()).resume();
        tryGivingBack(gpus::reattach, ifGpusFail);
        agent.thaw();
        tryGivingBack(gpus::unpark, ifGpusFail);
    }

    private void tryGivingBack(Runnable step, Consumer<RametException> ifItFails) {
        try {
            step.run();
        } catch (RametException e) {
            ifItFails.accept(new RametException(
                    "the VM %s did not get its GPUs back: %s; pausing and unpausing it tries again"
                            .formatted(record().name(), e.getMessage()),
                    e));
        }
    }

    private Consumer<Disk> switcher(LayerSwitching switching) {
        // The record names a new layer before the VM uses it; a crash in between is made good here.
        switching.switchToTopLayer(spec());
        return disk -> {
            cell.intend(record -> record.withDisk(disk), true);
            switching.switchToTopLayer(spec());
        };
    }

    private MachineSpec spec() {
        return record().machine(cell.folder());
    }
}
