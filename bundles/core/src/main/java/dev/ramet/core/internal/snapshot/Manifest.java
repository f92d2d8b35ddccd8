package dev.ramet.core.internal.snapshot;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.vm.VmInfo.Health;
import dev.ramet.core.internal.device.GpuPlan;
import dev.ramet.core.internal.vm.Blueprint;
import dev.ramet.core.internal.vm.Names;
import dev.ramet.core.internal.vm.VmRecord;
import dev.ramet.core.internal.vm.VmState;
import dev.ramet.core.internal.volume.Drives;
import dev.ramet.support.StoredFormat;
import java.nio.file.Path;
import java.time.Duration;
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
 * @param cacheKey null unless it is an entry of the start cache
 * @param pause for how long its source stood still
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
        @Nullable Health health,
        Disk disk,
        List<String> machineFiles,
        long diskBytes,
        Map<String, String> digests,
        @Nullable String cacheKey,
        @Nullable Duration pause) {
    static final int MAX_BYTES = 8 << 20;
    static final String FILE = "manifest.json";
    static final StoredFormat<Manifest> FORMAT = new StoredFormat<>("snapshot manifest", Manifest.class, 1, true);

    Manifest {
        requireNonNull(id);
        requireNonNull(name);
        requireNonNull(created);
        requireNonNull(blueprint);
        requireNonNull(disk);
        requireNonNull(kind);
        requireNonNull(accelerator);
        requireNonNull(hypervisorVersion);
        requireNonNull(guest);
        cpuFeatures = List.copyOf(cpuFeatures);
        ports = List.copyOf(ports);
        machineFiles = List.copyOf(machineFiles);
        digests = Map.copyOf(digests);
    }

    /** A clone was never asked to listen beyond loopback, whatever its source did. */
    static List<PublishedPort> onLoopback(List<PublishedPort> ports) {
        return ports.stream()
                .map(port -> new PublishedPort(PublishedPort.LOOPBACK, 0, port.guestPort(), port.protocol()))
                .distinct()
                .toList();
    }

    /** Whether it is a link to the image or to the guest's system or driver, and so takes no room of its own. */
    static boolean isBorrowed(Path file) {
        return file.endsWith(VmRecord.IMAGE_FILE)
                || file.endsWith(Drives.SYSTEM_FILE)
                || file.endsWith(Drives.DRIVER_FILE);
    }

    boolean hasMemory() {
        return kind != SnapshotInfo.Kind.DISK_ONLY;
    }

    VmState.Boot planned(@Nullable String memoryMode) {
        return VmState.Boot.planned(accelerator, hypervisorVersion, guest, memoryMode);
    }

    void requireWorkload() {
        if (!blueprint.hasWorkload()) {
            throw new RametException(
                    "the snapshot " + name + " is a cached boot, with no workload; \"ramet run\" uses it by itself");
        }
    }

    /** For the ways of cloning that lease no GPUs. */
    void requireNothingParked() {
        GpuPlan gpus = blueprint.gpus();
        if (gpus != null && !gpus.parked().isEmpty()) {
            throw new RametException(
                    "the snapshot " + name + " holds the state of GPUs, so only \"ramet clone\" can restore it");
        }
    }

    /** A snapshot of its own, which shares nothing with a parent. */
    Manifest copyAs(
            String copyName,
            SnapshotInfo.Origin copyOrigin,
            Blueprint copyBlueprint,
            long copyBytes,
            Map<String, String> copyDigests) {
        return new Manifest(
                Names.newId(),
                copyName,
                hasMemory() ? SnapshotInfo.Kind.FULL : kind,
                copyOrigin,
                null,
                Instant.now(),
                copyBlueprint,
                accelerator,
                hypervisorVersion,
                cpuModel,
                cpuFeatures,
                guest,
                mac,
                onLoopback(ports),
                health,
                disk,
                machineFiles,
                copyBytes,
                copyDigests,
                null,
                pause);
    }

    Manifest with(Disk changedDisk, Map<String, String> changedDigests) {
        return new Manifest(
                id,
                name,
                kind,
                origin,
                parent,
                created,
                blueprint,
                accelerator,
                hypervisorVersion,
                cpuModel,
                cpuFeatures,
                guest,
                mac,
                ports,
                health,
                changedDisk,
                machineFiles,
                diskBytes,
                changedDigests,
                cacheKey,
                pause);
    }

    SnapshotInfo info() {
        return info(diskBytes);
    }

    SnapshotInfo info(long bytes) {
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
                bytes,
                pause == null ? null : Math.round(pause.toNanos() / 1e5) / 10.0,
                digests);
    }
}
