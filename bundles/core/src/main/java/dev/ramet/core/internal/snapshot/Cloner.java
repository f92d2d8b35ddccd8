package dev.ramet.core.internal.snapshot;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.snapshot.CloneSpec;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.Storage;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.vm.ManagedVm;
import dev.ramet.core.internal.vm.Names;
import dev.ramet.core.internal.vm.VmRecord;
import dev.ramet.core.internal.vm.VmRegistry;
import dev.ramet.core.internal.vm.VmState;
import dev.ramet.support.Folders;
import dev.ramet.support.Parallel;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts clones: all that were asked for, or none. */
final class Cloner {
    private static final int MAX_COUNT = 1000;

    /** More starts at once would only share the processors, and bring each closer to its deadline. */
    private static final int PARALLEL_STARTS = 2 * Runtime.getRuntime().availableProcessors();

    private final SnapshotStore store;
    private final VmRegistry vms;
    private final Backends backends;

    Cloner(SnapshotStore store, VmRegistry vms, Backends backends) {
        this.store = store;
        this.vms = vms;
        this.backends = backends;
    }

    /** What can be refused without a snapshot. */
    void validate(CloneSpec spec) {
        if (spec.count() < 1 || spec.count() > MAX_COUNT) {
            throw new RametException("the number of clones must be from 1 to " + MAX_COUNT);
        }
        if (spec.count() > 1 && spec.ports().stream().anyMatch(port -> port.hostPort() != 0)) {
            throw new RametException(
                    "several clones cannot share one host port; leave it out, and each gets a free one");
        }
        Optional.ofNullable(spec.name()).ifPresent(Names::requireValid);
    }

    List<Vm> start(Manifest manifest, CloneSpec spec) {
        Hypervisor hypervisor = new Compatibility(backends).hypervisorFor(manifest);
        Snapshotting restorer = SnapshotTaker.snapshotting(hypervisor);
        MemorySource memory = backends.memoryFor(hypervisor, restorer, spec.memoryMode());
        try (Undo undo = new Undo()) {
            List<ManagedVm> clones = new ArrayList<>();
            for (int number = 1; number <= spec.count(); number++) {
                String name = spec.name() == null || spec.count() == 1 ? spec.name() : spec.name() + "-" + number;
                ManagedVm clone = create(manifest, name, ports(manifest, spec), memory);
                undo.add(() -> clone.forceRemove(Duration.ZERO));
                clones.add(clone);
            }
            Parallel.forEach(clones, PARALLEL_STARTS, clone -> clone.restore(restorer, memory));
            undo.keep();
            return List.copyOf(clones);
        }
    }

    private ManagedVm create(Manifest manifest, @Nullable String name, List<PublishedPort> ports, MemorySource memory) {
        VmState.Boot planned = VmState.Boot.planned(
                manifest.accelerator(), manifest.hypervisorVersion(), manifest.guest(), memory.name());
        return vms.createClone(
                name,
                manifest.blueprint(),
                ports,
                new VmRecord.Origin(manifest.name(), manifest.id()),
                folder -> new VmState(
                        VmInfo.Status.CREATED, furnish(manifest, folder), planned, manifest.health(), null, false));
    }

    /** Links rather than names the snapshot's files, so that the clone has them for as long as it needs them. */
    Disk furnish(Manifest manifest, Path folder) {
        Storage storage =
                backends.storages().named(manifest.blueprint().backends().storage());
        return store.use(manifest, snapshot -> {
            Folders.linkOrCopy(snapshot.resolve(VmRecord.IMAGE_FILE), folder.resolve(VmRecord.IMAGE_FILE));
            for (String file : manifest.machineFiles()) {
                Folders.linkOrCopy(snapshot.resolve(file), folder.resolve(file));
            }
            if (Files.size(folder.resolve(Snapshotting.MEMORY_FILE))
                    != (long) manifest.blueprint().memoryMib() << 20) {
                throw new IOException("its memory file is truncated");
            }
            return storage.branch(manifest.disk(), snapshot, folder);
        });
    }

    private static List<PublishedPort> ports(Manifest manifest, CloneSpec spec) {
        Stream<PublishedPort> inherited = manifest.ports().stream()
                .filter(port -> spec.ports().stream()
                        .noneMatch(
                                asked -> asked.guestPort() == port.guestPort() && asked.protocol() == port.protocol()));
        return Stream.concat(inherited, spec.ports().stream()).toList();
    }
}
