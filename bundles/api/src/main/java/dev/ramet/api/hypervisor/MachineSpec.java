package dev.ramet.api.hypervisor;

import dev.ramet.api.storage.Disk;
import java.nio.file.Path;
import java.util.List;

/**
 * The hardware of one VM. Its files are in its folder, which is the VMM's working directory; name them relatively.
 *
 * @param image the read-only drive, which the guest must see first
 * @param disk the writable drive, which it must see second
 * @param rates none unless the hypervisor is {@link RateLimiting}
 * @param memory plain, as far as the hypervisor is not {@link HugePaging} and {@link Ballooning}
 * @param drives which the guest must see next, in this order
 * @param slots none unless the hypervisor is {@link HotPlugging}
 */
public record MachineSpec(
        Path folder,
        Accelerator accelerator,
        int cpus,
        int memoryMib,
        String image,
        Disk disk,
        Cards cards,
        RateLimits rates,
        MemoryOptions memory,
        List<Drive> drives,
        PciSlots slots) {
    public MachineSpec {
        drives = List.copyOf(drives);
    }

    /** With no further drives, and no slots. */
    public MachineSpec(
            Path folder,
            Accelerator accelerator,
            int cpus,
            int memoryMib,
            String image,
            Disk disk,
            Cards cards,
            RateLimits rates,
            MemoryOptions memory) {
        this(folder, accelerator, cpus, memoryMib, image, disk, cards, rates, memory, List.of(), PciSlots.NONE);
    }

    public MachineSpec with(Cards changed) {
        return new MachineSpec(
                folder, accelerator, cpus, memoryMib, image, disk, changed, rates, memory, drives, slots);
    }

    public long memoryBytes() {
        return (long) memoryMib << 20;
    }
}
