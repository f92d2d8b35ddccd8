package dev.ramet.core.internal.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.Progress;
import dev.ramet.api.device.DeviceLease;
import dev.ramet.api.device.Scrubber;
import dev.ramet.core.internal.device.Leases;
import dev.ramet.core.internal.launch.Run;
import dev.ramet.core.internal.model.Plugged;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.VmRecord;
import java.util.function.Supplier;

/** Takes a VM's GPUs for a start, and gives them back at its exit. For a VM that wants none, it does nothing. */
record GpuLease(VmCell cell, Leases leases, Scrubber scrubber) {
    Run during(Supplier<Run> launch, Progress progress) {
        ResolvedSpec resolved = cell.record().resolved();
        if (!resolved.wantsGpus()) {
            return launch.get();
        }
        cell.intend(vm -> vm.withPlugged(Plugged.NOTHING), false);
        try (DeviceLease lease =
                leases.take(requireNonNull(resolved.gpus()), cell.record().name(), scrubber, progress)) {
            cell.intend(vm -> vm.withPlugged(new Plugged(lease.devices(), Plugged.Phase.AT_WORK)), false);
            return launch.get();
        }
    }

    void release() {
        VmRecord vm = cell.record();
        if (vm.resolved().wantsGpus()) {
            leases.released(requireNonNull(vm.resolved().gpus()), vm.plugged(), scrubber);
        }
    }
}
