package dev.ramet.core.internal.snapshot;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.Storage;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.host.HostCpu;
import dev.ramet.core.internal.vm.ManagedVm;
import dev.ramet.core.internal.vm.Names;
import dev.ramet.core.internal.vm.VmRecord;
import dev.ramet.core.internal.vm.VmState;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Folders;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Takes snapshots. The source stands still only while its memory and disk are copied. */
final class SnapshotTaker {
    private record Captured(VmRecord vm, List<String> machineFiles, Disk disk) {}

    private final SnapshotStore store;
    private final Backends backends;
    private final FileDigests digests = new FileDigests();

    SnapshotTaker(SnapshotStore store, Backends backends) {
        this.store = store;
        this.backends = backends;
    }

    static Snapshotting snapshotting(Hypervisor hypervisor) {
        if (hypervisor instanceof Snapshotting able) {
            return able;
        }
        throw new RametException("the hypervisor " + hypervisor.name() + " has no snapshots");
    }

    Manifest take(ManagedVm source, String name, SnapshotInfo.Origin origin) {
        store.requireFree(name);
        try (Undo cleanUp = new Undo()) {
            Path draft = store.newDraft(cleanUp);
            Manifest manifest = describe(capture(source, draft), draft, name, origin);
            store.publish(draft, manifest);
            return manifest;
        } catch (IOException e) {
            throw RametException.cannot("write the snapshot " + name, e);
        }
    }

    private Captured capture(ManagedVm source, Path draft) {
        VmSpec.Backends used = source.record().blueprint().backends();
        Hypervisor hypervisor = backends.hypervisors().named(used.hypervisor());
        Snapshotting saver = snapshotting(hypervisor);
        Storage storage = backends.storages().named(used.storage());
        return source.whileSuspended(hypervisor, (vm, machine, pid, moveOn) -> {
            try {
                // The disk comes first: a hypervisor may give up its disks when it saves its devices.
                Disk disk = storage.capture(machine.disk(), machine.folder(), draft, moveOn);
                Folders.linkOrCopy(machine.folder().resolve(machine.image()), draft.resolve(machine.image()));
                List<Path> others = Folders.list(draft);
                saver.save(machine, pid, draft);
                List<String> saved = Folders.list(draft).stream()
                        .filter(file -> !others.contains(file))
                        .map(file -> String.valueOf(file.getFileName()))
                        .toList();
                return new Captured(vm, saved, disk);
            } catch (IOException e) {
                throw RametException.cannot("write the snapshot", e);
            }
        });
    }

    private Manifest describe(Captured captured, Path draft, String name, SnapshotInfo.Origin origin)
            throws IOException {
        Map<String, String> fileDigests = new TreeMap<>();
        long diskBytes = 0;
        for (Path file : Folders.list(draft)) {
            fileDigests.put(String.valueOf(file.getFileName()), digests.ofUnchanging(file));
            diskBytes += file.endsWith(VmRecord.IMAGE_FILE) ? 0 : SparseFiles.allocatedBytes(file);
        }
        VmRecord vm = captured.vm();
        VmRecord.Origin parent = vm.origin();
        VmState.Boot boot = vm.state().boot();
        boolean kvm = boot.accelerator() == Accelerator.KVM;
        return new Manifest(
                Names.newId(),
                name,
                SnapshotInfo.Kind.FULL,
                origin,
                parent == null ? null : parent.snapshot(),
                Instant.now(),
                vm.blueprint(),
                boot.accelerator(),
                boot.hypervisorVersion(),
                kvm ? HostCpu.get().model() : null,
                kvm ? List.copyOf(HostCpu.get().features()) : List.of(),
                boot.guest(),
                boot.mac(),
                // A clone was never asked to listen beyond loopback, whatever its source did.
                boot.ports().stream()
                        .map(port -> new PublishedPort(PublishedPort.LOOPBACK, 0, port.guestPort(), port.protocol()))
                        .distinct()
                        .toList(),
                vm.state().health(),
                captured.disk(),
                captured.machineFiles(),
                diskBytes,
                fileDigests);
    }
}
