package dev.ramet.core.internal.snapshot;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.snapshot.HostNeeds;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.vm.VmInfo.Health;
import dev.ramet.core.internal.model.Boot;
import dev.ramet.core.internal.model.Drives;
import dev.ramet.core.internal.model.FormatOne;
import dev.ramet.core.internal.model.GpuPlan;
import dev.ramet.core.internal.model.ImageFiles;
import dev.ramet.core.internal.model.Names;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.support.StoredFormat;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a snapshot's folder says about itself.
 *
 * @param cpuModel with the features, its {@link CpuBinding}
 * @param guest the digest of the kernel and initramfs that the source booted
 * @param machineFiles what the hypervisor saved
 * @param digests of every other file in the folder, by name; see {@link FileDigests}
 * @param cacheKey null unless it is an entry of the start cache
 * @param pause for how long its source stood still
 */
@RecordBuilder
record Manifest(
        String id,
        String name,
        SnapshotInfo.Kind kind,
        SnapshotInfo.Origin origin,
        @Nullable String source,
        @Nullable String parent,
        @Nullable String parentId,
        Instant created,
        ResolvedSpec resolved,
        Accelerator accelerator,
        String hypervisorVersion,
        @Nullable String cpuModel,
        List<String> cpuFeatures,
        String guest,
        @Nullable String mac,
        @Nullable Health health,
        Disk disk,
        List<String> machineFiles,
        long diskBytes,
        Map<String, String> digests,
        @Nullable String cacheKey,
        @Nullable Duration pause)
        implements ManifestBuilder.With {
    static final int MAX_BYTES = 8 << 20;
    static final String FILE = "manifest.json";
    static final StoredFormat<Manifest> FORMAT =
            new StoredFormat<>("snapshot manifest", Manifest.class, true, List.of(FormatOne::upgradeManifest));

    Manifest {
        requireNonNull(id);
        requireNonNull(name);
        requireNonNull(created);
        requireNonNull(resolved);
        requireNonNull(disk);
        requireNonNull(kind);
        requireNonNull(origin);
        requireNonNull(accelerator);
        requireNonNull(hypervisorVersion);
        requireNonNull(guest);
        cpuFeatures = List.copyOf(cpuFeatures);
        machineFiles = List.copyOf(machineFiles);
        digests = Map.copyOf(digests);
    }

    /** Those that its clones publish, with no host port. */
    List<PublishedPort> ports() {
        return resolved.spec().ports();
    }

    /** Whether it is a link to the image or to the guest's system or driver, and so takes no room of its own. */
    static boolean isBorrowed(Path file) {
        return ImageFiles.includes(String.valueOf(file.getFileName()))
                || file.endsWith(Drives.SYSTEM_FILE)
                || file.endsWith(Drives.DRIVER_FILE);
    }

    boolean hasMemory() {
        return kind != SnapshotInfo.Kind.DISK_ONLY;
    }

    CpuBinding cpu() {
        return new CpuBinding(cpuModel, cpuFeatures);
    }

    HostNeeds needs() {
        return new HostNeeds(
                accelerator == Accelerator.EMULATED ? null : resolved.machine().guestArchitecture(),
                resolved.backends().hypervisor(),
                accelerator == Accelerator.KVM && hasMemory(),
                cpu().vendor(),
                cpu().generation(),
                Set.copyOf(cpuFeatures));
    }

    Boot planned(@Nullable String memoryMode) {
        return Boot.planned(accelerator, hypervisorVersion, guest, memoryMode);
    }

    void requireWorkload() {
        if (!resolved.hasWorkload()) {
            throw RametException.unsupported(
                    "the snapshot " + name + " is a cached boot, with no workload; \"ramet run\" uses it by itself");
        }
    }

    /** For the ways of cloning that lease no GPUs. */
    void requireNothingParked() {
        GpuPlan gpus = resolved.gpus();
        if (gpus != null && !gpus.parked().isEmpty()) {
            throw RametException.unsupported(
                    "the snapshot " + name + " holds the state of GPUs, so only \"ramet clone\" can restore it");
        }
    }

    /** A snapshot of its own, which shares nothing with a parent. */
    Manifest copyAs(
            String copyName,
            SnapshotInfo.Origin copyOrigin,
            ResolvedSpec copySpec,
            long copyBytes,
            Map<String, String> copyDigests) {
        return with().id(Names.newId())
                .name(copyName)
                .kind(hasMemory() ? SnapshotInfo.Kind.FULL : kind)
                .origin(copyOrigin)
                .source(null)
                .parent(null)
                .parentId(null)
                .created(Instant.now())
                .resolved(copySpec.change(spec -> spec.withName("")
                        .withHostname("")
                        .withPorts(ResolvedSpec.onLoopback(spec.ports()))
                        .withLifecycle(spec.lifecycle().withRemoveOnExit(false))))
                .diskBytes(copyBytes)
                .digests(copyDigests)
                .cacheKey(null)
                .build();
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
                resolved.spec().image(),
                resolved.backends().hypervisor(),
                accelerator,
                resolved.machine().cpus(),
                resolved.machine().memoryMib(),
                created,
                bytes,
                pause == null ? null : Math.round(pause.toNanos() / 1e5) / 10.0,
                digests);
    }
}
