package dev.ramet.core.internal.snapshot;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.Storage;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.folder.CarriedGuest;
import dev.ramet.core.internal.folder.Chain;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.host.HostCpu;
import dev.ramet.core.internal.launch.Suspension;
import dev.ramet.core.internal.log.InheritedLog;
import dev.ramet.core.internal.model.Boot;
import dev.ramet.core.internal.model.Drives;
import dev.ramet.core.internal.model.GpuPlan;
import dev.ramet.core.internal.model.ImageFiles;
import dev.ramet.core.internal.model.Names;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.core.internal.volume.Shares;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Folders;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Takes snapshots. The source stands still only while its memory and disk are copied. */
final class SnapshotTaker {
    /**
     * What is asked for.
     *
     * @param cacheKey null unless it is for the start cache
     */
    record Request(
            String name,
            SnapshotInfo.Kind kind,
            SnapshotInfo.Origin origin,
            @Nullable String cacheKey,
            boolean gpuWarm,
            Term term) {
        Request(String name, SnapshotInfo.Kind kind, SnapshotInfo.Origin origin) {
            this(name, kind, origin, null, false, Term.UNLIMITED);
        }
    }

    private record Saved(VmRecord vm, SnapshotInfo.Kind kind, List<String> machineFiles, Disk disk, long sharedBytes) {}

    private final SnapshotStore store;
    private final Backends backends;

    private final Shares shares;

    SnapshotTaker(SnapshotStore store, Backends backends, Shares shares) {
        this.shares = shares;
        this.store = store;
        this.backends = backends;
    }

    Manifest take(Suspension source, Request request) {
        store.requireFree(request.name());
        requireParkable(source.record(), request);
        // A run that starts from the cache is served the host's folders, so they need no copy.
        List<Suspension> captured = request.cacheKey() == null ? List.of(source) : List.of();
        try (ShareCut cut = beginCut(captured, request.kind())) {
            return take(source, request, cut);
        }
    }

    ShareCut beginCut(List<Suspension> sources, SnapshotInfo.Kind kind) {
        return new ShareCut(store, backends, shares, sources, kind != SnapshotInfo.Kind.DISK_ONLY);
    }

    /** For one of the sources that the cut was begun with. */
    Manifest take(Suspension source, Request request, ShareCut cut) {
        try (Undo cleanUp = new Undo()) {
            Path draft = store.newDraft(cleanUp);
            Suspension.Captured<Saved> captured = capture(source, request.kind(), cut, draft);
            Manifest manifest = describe(captured, draft, cut.finish(source, draft), request);
            if (request.origin() == SnapshotInfo.Origin.USER) {
                // After the manifest's list of files, so that no export has them.
                InheritedLog.capture(source.folder(), draft);
                SnapshotTerms.write(request.term(), draft);
            }
            store.publish(draft, manifest);
            RametException aftermath = captured.aftermath();
            if (aftermath != null) {
                // It is kept, since it may be the only place where the GPUs' state still is.
                throw new RametException(
                        "the snapshot " + request.name() + " was taken, but " + aftermath.getMessage(), aftermath);
            }
            return manifest;
        } catch (IOException e) {
            throw RametException.cannot("write the snapshot " + request.name(), e);
        }
    }

    static void requireParkable(VmRecord vm, Request request) {
        GpuPlan gpus = vm.resolved().gpus();
        if (gpus != null
                && vm.state().hasVmm()
                && !vm.plugged().devices().isEmpty()
                && request.kind() != SnapshotInfo.Kind.DISK_ONLY
                && !gpus.warm()
                && !request.gpuWarm()) {
            throw RametException.unsupported(
                    "the VM " + vm.name()
                            + " has a GPU, whose state no hypervisor can save; give --gpu-warm to run or to \"snapshot create\", which parks that state in the guest, or use --disk-only");
        }
    }

    private Suspension.Captured<Saved> capture(Suspension source, SnapshotInfo.Kind kind, ShareCut cut, Path draft)
            throws IOException {
        VmSpec.Backends used = source.record().resolved().backends();
        Hypervisor hypervisor = backends.hypervisorOf(source.record().resolved().machine());
        boolean diskOnly = kind == SnapshotInfo.Kind.DISK_ONLY;
        Optional<Snapshotting> saver = diskOnly ? Optional.empty() : Optional.of(Backends.snapshotting(hypervisor));
        Storage storage = backends.storageOf(used);
        new ImageFiles(source.folder()).passOn(draft);
        CarriedGuest.passOn(source.folder(), draft);
        // A cached boot's drives are placeholders.
        ResolvedSpec resolved = source.record().resolved();
        Drives drives = new Drives(source.folder(), resolved.hasWorkload() ? resolved.mounts() : List.of());
        drives.requirePresent();
        drives.passOnFixed(draft);
        drives.capture(true, storage, draft);
        Optional<MemoryDiff> diff = kind == SnapshotInfo.Kind.DIFF
                ? MemoryDiff.prepare(source, hypervisor, backends, draft)
                : Optional.empty();

        return source.whileSuspended(hypervisor, diskOnly, (vm, machine, pid, moveOn) -> {
            // The disk comes first: a hypervisor may give up its disks when it saves its devices.
            Disk disk = storage.capture(machine.disk(), machine.folder(), draft, moveOn);
            drives.capture(false, storage, draft);
            cut.complete(source, draft);
            if (saver.isEmpty()) {
                return new Saved(vm, kind, List.of(), disk, 0);
            }

            List<Path> others = Folders.list(draft).stream()
                    .filter(file -> !file.endsWith(Snapshotting.MEMORY_FILE))
                    .toList();
            OptionalLong shared = diff.isPresent() ? diff.get().complete(machine, pid) : OptionalLong.empty();
            if (shared.isEmpty()) {
                for (Path file : addedTo(draft, others)) {
                    Files.delete(file);
                }
                saver.get().save(machine, pid, draft);
            }
            List<String> files = addedTo(draft, others).stream()
                    .map(file -> String.valueOf(file.getFileName()))
                    .toList();
            // The base of a VM that is no clone is a cached boot, which users do not know as a parent.
            return shared.isPresent() && vm.origin() != null
                    ? new Saved(vm, kind, files, disk, shared.getAsLong())
                    : new Saved(vm, SnapshotInfo.Kind.FULL, files, disk, 0);
        });
    }

    private static List<Path> addedTo(Path folder, List<Path> before) throws IOException {
        return Folders.list(folder).stream()
                .filter(file -> !before.contains(file))
                .toList();
    }

    private Manifest describe(Suspension.Captured<Saved> captured, Path draft, List<String> inherited, Request request)
            throws IOException {
        Saved saved = captured.result();
        ResolvedSpec resolved = saved.vm().resolved();
        Disk disk = Chain.shorten(
                backends.storageOf(resolved.backends()),
                saved.disk(),
                new Drives(draft, resolved.hasWorkload() ? resolved.mounts() : List.of()));
        Map<String, String> fileDigests = new TreeMap<>();
        long diskBytes = -saved.sharedBytes();
        for (Path file : Folders.list(draft)) {
            fileDigests.put(String.valueOf(file.getFileName()), store.digests.ofUnchanging(file));
            diskBytes += Manifest.isBorrowed(file) || inherited.contains(String.valueOf(file.getFileName()))
                    ? 0
                    : SparseFiles.allocatedBytes(file);
        }
        VmRecord vm = saved.vm();
        VmRecord.Origin parent = vm.origin();
        Boot boot = vm.boot();
        CpuBinding cpu = saved.kind() == SnapshotInfo.Kind.DISK_ONLY
                ? CpuBinding.NONE
                : CpuBinding.of(boot.accelerator(), vm.resolved().machine().guestCpu(), HostCpu.get());
        return new Manifest(
                Names.newId(),
                request.name(),
                saved.kind(),
                request.origin(),
                vm.name(),
                parent == null ? null : parent.snapshot(),
                parent == null ? null : parent.snapshotId(),
                Instant.now(),
                vm.resolved()
                        .forSnapshot(
                                boot.ports(),
                                saved.kind() == SnapshotInfo.Kind.DISK_ONLY
                                        ? List.of()
                                        : vm.plugged().devices()),
                boot.accelerator(),
                boot.hypervisorVersion(),
                cpu.model(),
                cpu.features(),
                boot.guest(),
                boot.mac(),
                // A workload is cached just before it is announced as healthy.
                request.cacheKey() != null && vm.resolved().hasWorkload()
                        ? VmInfo.Health.HEALTHY
                        : vm.state().health(),
                disk,
                saved.machineFiles(),
                Math.max(0, diskBytes),
                fileDigests,
                request.cacheKey(),
                captured.pause());
    }
}
