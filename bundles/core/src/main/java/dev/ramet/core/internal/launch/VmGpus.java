package dev.ramet.core.internal.launch;

import dev.ramet.api.RametException;
import dev.ramet.api.Trace;
import dev.ramet.api.hypervisor.HotPlugging;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.PciDevice;
import dev.ramet.core.internal.device.GuestDriver;
import dev.ramet.core.internal.model.GpuPlan;
import dev.ramet.core.internal.model.Plugged;
import java.util.List;
import java.util.Map;

/** Moves a running VM's GPUs in and out. With none, nothing here does anything. */
record VmGpus(RunningVm vm, Hypervisor hypervisor) {
    /** For a new tenant. The container exists, and its workload is frozen or has not begun. */
    void plugIn() {
        if (!devices().isEmpty()) {
            attach();
            driver().scrub();
        }
    }

    /** In a clone, once its workload is thawed. */
    void resumeParked() {
        GpuPlan plan = vm.record().resolved().gpus();
        if (plan != null && !plan.parked().isEmpty()) {
            driver().resume();
        }
    }

    /** Before the workload is frozen. Whether or not it succeeds, {@link #unpark} must follow. */
    void park() {
        if (!devices().isEmpty()) {
            enter(Plugged.Phase.PARKED);
            driver().park();
        }
    }

    /** While it is frozen. Whether or not it succeeds, {@link #reattach} must follow. */
    void detach() {
        if (!devices().isEmpty()) {
            enter(Plugged.Phase.DETACHED);
            emptySlots();
        }
    }

    /** The lease has lasted, so there is nothing to scrub. */
    void reattach() {
        if (phase() == Plugged.Phase.DETACHED) {
            try {
                // A removal that is still under way would take the device from a slot that looks filled.
                emptySlots();
            } catch (RametException kept) {
                // The guest has not let go, and so still has them.
            }
            attach();
            enter(Plugged.Phase.PARKED);
        }
    }

    void unpark() {
        if (phase() == Plugged.Phase.PARKED) {
            driver().resume();
            enter(Plugged.Phase.AT_WORK);
        }
    }

    private void attach() {
        for (int slot = 0; slot < devices().size(); slot++) {
            slots().attach(spec(), vm.keeper().vmmPid(), slot, devices().get(slot));
        }
        Trace.mark("attach the GPUs");
        List<String> variables = driver().attach(devices());
        vm.cell().intend(record -> record.withResolved(record.resolved().adding(Map.of(), variables)), false);
    }

    private void emptySlots() {
        for (int slot = 0; slot < devices().size(); slot++) {
            slots().detach(spec(), vm.keeper().vmmPid(), slot);
        }
    }

    private void enter(Plugged.Phase phase) {
        vm.cell()
                .intend(
                        record ->
                                record.withPlugged(new Plugged(record.plugged().devices(), phase)),
                        false);
    }

    private Plugged.Phase phase() {
        return vm.cell().record().plugged().phase();
    }

    private List<PciDevice> devices() {
        return vm.cell().record().plugged().devices();
    }

    private GuestDriver driver() {
        return new GuestDriver(vm.agent());
    }

    private MachineSpec spec() {
        return vm.record().machine(vm.folder());
    }

    private HotPlugging slots() {
        if (hypervisor instanceof HotPlugging able) {
            return able;
        }
        throw RametException.unsupported(hypervisor.name() + " has no GPU passthrough");
    }
}
