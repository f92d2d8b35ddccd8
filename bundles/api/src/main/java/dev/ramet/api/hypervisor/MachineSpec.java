package dev.ramet.api.hypervisor;

import dev.ramet.api.storage.Disk;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The hardware of one VM. Its files are in its folder, which is the VMM's working directory; name them relatively.
 *
 * @param image the read-only drive, which the guest must see first
 * @param disk the writable drive, which it must see second
 * @param mac the network card's address, or null for none; see {@link Vmm.TapAccess}
 * @param rates none unless the hypervisor is {@link RateLimiting}
 * @param memory plain, as far as the hypervisor is not {@link HugePaging} and {@link Ballooning}
 */
public record MachineSpec(
        Path folder,
        Accelerator accelerator,
        int cpus,
        int memoryMib,
        String image,
        Disk disk,
        @Nullable String mac,
        RateLimits rates,
        MemoryOptions memory) {
    public long memoryBytes() {
        return (long) memoryMib << 20;
    }
}
