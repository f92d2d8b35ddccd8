package dev.ramet.core.internal.snapshot;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.core.internal.vm.Blueprint;
import dev.ramet.core.internal.vm.Names;
import dev.ramet.support.StoredFormat;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a snapshot's folder says about itself.
 *
 * @param cpuModel the host's, if the guest saw it; null under emulation
 * @param cpuFeatures likewise; empty under emulation
 * @param guest the digest of the kernel and initramfs that the source booted
 * @param ports the source's, with no host port
 * @param machineFiles what the hypervisor saved
 * @param digests of every other file in the folder, by name; see {@link FileDigests}
 */
record Manifest(
        String id,
        String name,
        SnapshotInfo.Kind kind,
        SnapshotInfo.Origin origin,
        @Nullable String parent,
        Instant created,
        Blueprint blueprint,
        Accelerator accelerator,
        String hypervisorVersion,
        @Nullable String cpuModel,
        List<String> cpuFeatures,
        String guest,
        @Nullable String mac,
        List<PublishedPort> ports,
        VmInfo.@Nullable Health health,
        Disk disk,
        List<String> machineFiles,
        long diskBytes,
        Map<String, String> digests) {
    static final String FILE = "manifest.json";
    static final StoredFormat<Manifest> FORMAT = new StoredFormat<>("snapshot manifest", Manifest.class, 1);

    Manifest {
        requireNonNull(id);
        requireNonNull(name);
        requireNonNull(created);
        requireNonNull(blueprint);
        requireNonNull(disk);
        machineFiles = List.copyOf(machineFiles);
        digests = Map.copyOf(digests);
    }

    Manifest copyAs(String copyName, Map<String, String> copyDigests) {
        return new Manifest(
                Names.newId(),
                copyName,
                kind,
                SnapshotInfo.Origin.SYSTEM,
                name,
                Instant.now(),
                blueprint,
                accelerator,
                hypervisorVersion,
                cpuModel,
                cpuFeatures,
                guest,
                mac,
                ports,
                health,
                disk,
                machineFiles,
                diskBytes,
                copyDigests);
    }

    SnapshotInfo info() {
        return new SnapshotInfo(
                name,
                kind,
                origin,
                parent,
                blueprint.image(),
                blueprint.backends().hypervisor(),
                accelerator,
                blueprint.cpus(),
                blueprint.memoryMib(),
                created,
                diskBytes,
                digests);
    }
}
