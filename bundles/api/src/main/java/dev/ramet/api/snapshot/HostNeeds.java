package dev.ramet.api.snapshot;

import dev.ramet.api.Architecture;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a host must have to restore a snapshot. A part that is null makes no difference. Words are those of {@code /proc/cpuinfo}.
 *
 * @param architecture null if the snapshot is emulated
 * @param hypervisor in the version that took the snapshot, unless that holds only a disk
 * @param cpuVendor such as {@code GenuineIntel}; null on arm64
 * @param cpuGeneration null on arm64, though the processor must be the same there too
 */
public record HostNeeds(
        @Nullable Architecture architecture,
        String hypervisor,
        boolean kvm,
        @Nullable String cpuVendor,
        @Nullable Generation cpuGeneration,
        Set<String> cpuFlags) {
    public HostNeeds {
        cpuFlags = Set.copyOf(cpuFlags);
    }

    public record Generation(int family, int model) {}
}
