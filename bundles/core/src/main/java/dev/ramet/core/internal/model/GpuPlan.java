package dev.ramet.core.internal.model;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.device.WantedDevice;
import dev.ramet.api.hypervisor.PciDevice;
import dev.ramet.api.hypervisor.PciSlots;
import dev.ramet.api.vm.GpuSpec;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What a VM that can take GPUs shares with its snapshots.
 *
 * @param wanted addresses or {@code auto}; a snapshot wants none
 * @param parked the models whose state a snapshot holds, in the order of their slots
 */
public record GpuPlan(String provider, PciSlots slots, List<String> wanted, boolean warm, List<String> parked) {
    public GpuPlan {
        requireNonNull(provider);
        requireNonNull(slots);
        wanted = new GpuSpec(wanted, true, warm).devices();
        parked = List.copyOf(parked);
        if (wanted.size() > slots.count()) {
            throw RametException.invalid("%d GPUs are asked for, but the VM has slots for %d; see slots in docs/gpu.md"
                    .formatted(wanted.size(), slots.count()));
        }
    }

    public GpuSpec spec() {
        return new GpuSpec(wanted, true, warm);
    }

    /** The machine alone. */
    public GpuPlan shape() {
        return new GpuPlan(provider, slots, List.of(), false, List.of());
    }

    public GpuPlan forSnapshot(List<PciDevice> parkedDevices) {
        return new GpuPlan(
                provider,
                slots,
                List.of(),
                warm,
                parkedDevices.stream().map(PciDevice::model).toList());
    }

    /** State that was parked needs as many GPUs again, so it gets them unasked. */
    public GpuPlan forClone(List<String> asked) {
        if (!parked.isEmpty() && !asked.isEmpty() && asked.size() != parked.size()) {
            throw RametException.invalid("the snapshot holds the state of %d GPUs, so a clone needs as many, not %d"
                    .formatted(parked.size(), asked.size()));
        }
        return new GpuPlan(
                provider,
                slots,
                asked.isEmpty() ? Collections.nCopies(parked.size(), GpuSpec.ANY) : asked,
                warm,
                parked);
    }

    public List<WantedDevice> request() {
        return IntStream.range(0, wanted.size())
                .mapToObj(slot -> new WantedDevice(
                        wanted.get(slot).equals(GpuSpec.ANY) ? null : wanted.get(slot),
                        slot < parked.size() ? parked.get(slot) : null))
                .toList();
    }
}
