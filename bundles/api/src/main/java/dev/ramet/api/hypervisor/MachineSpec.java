package dev.ramet.api.hypervisor;

import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.DiskFormat;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * The hardware of one VM. Its files are in its folder, which is the VMM's working directory; name them relatively.
 *
 * @param image the read-only drive, which the guest must see first; empty in a machine with no drives, as the benchmark's baseline is
 * @param disk the writable drive, which it must see second
 * @param rates none unless the hypervisor is {@link RateLimiting}
 * @param memory plain, as far as the hypervisor is not {@link HugePaging} and {@link Ballooning}
 * @param drives which the guest must see next, in this order
 * @param slots none unless the hypervisor is {@link HotPlugging}
 * @param nested whether its guest is to run VMs; false unless the hypervisor is {@link Nesting}
 * @param cpuModel the host's unless the hypervisor is {@link CpuMasking}
 */
@RecordBuilder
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
        PciSlots slots,
        boolean nested,
        CpuModel cpuModel)
        implements MachineSpecBuilder.With {
    public MachineSpec {
        drives = List.copyOf(drives);
    }

    /** For a guest that runs no VMs, and sees the host's processor. The generated {@code with} methods set the other fields. */
    public MachineSpec(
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
        this(
                folder,
                accelerator,
                cpus,
                memoryMib,
                image,
                disk,
                cards,
                rates,
                memory,
                drives,
                slots,
                false,
                CpuModel.HOST);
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

    /** With no network interface, no limits and ordinary memory. */
    public static MachineSpec plain(
            Path folder, Accelerator accelerator, int cpus, int memoryMib, String image, Disk disk) {
        return new MachineSpec(
                folder, accelerator, cpus, memoryMib, image, disk, Cards.NONE, RateLimits.NONE, MemoryOptions.PLAIN);
    }

    public MachineSpec with(Cards changed) {
        return withCards(changed);
    }

    /** The image, the disk and the further drives, in the order in which the guest must see them. */
    public List<Drive> allDrives() {
        Drive first = new Drive(new Disk(0, List.of(new Disk.Layer(image, DiskFormat.RAW))), true);
        return image.isEmpty()
                ? List.of()
                : Stream.concat(Stream.of(first, new Drive(disk, false)), drives.stream())
                        .toList();
    }

    public long memoryBytes() {
        return (long) memoryMib << 20;
    }
}
