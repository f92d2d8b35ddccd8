package dev.ramet.core.internal.snapshot;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.snapshot.CloneSpec;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.host.Engine;
import dev.ramet.core.internal.vm.Blueprint;
import dev.ramet.core.internal.vm.HugePages;
import dev.ramet.core.internal.vm.ManagedVm;
import dev.ramet.core.internal.vm.Names;
import dev.ramet.core.internal.vm.VmRecord;
import dev.ramet.core.internal.vm.VmRegistry;
import dev.ramet.core.internal.vm.VmState;
import dev.ramet.support.Parallel;
import dev.ramet.support.Undo;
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

    /** How the clones of one request start. The memory is null for those of a disk, which boot. */
    private record Way(
            Blueprint blueprint,
            Hypervisor hypervisor,
            @Nullable MemorySource memory) {}

    private final SnapshotFiles files;
    private final VmRegistry vms;
    private final Backends backends;

    Cloner(SnapshotStore store, VmRegistry vms, Backends backends) {
        files = new SnapshotFiles(store, backends);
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
        Way way = way(manifest, spec);
        try (Undo undo = new Undo()) {
            List<ManagedVm> clones = new ArrayList<>();
            for (int number = 1; number <= spec.count(); number++) {
                String name = spec.name() == null || spec.count() == 1 ? spec.name() : spec.name() + "-" + number;
                clones.add(create(manifest, way, name, spec, false, undo));
            }
            Parallel.forEach(clones, PARALLEL_STARTS, clone -> start(clone, manifest, way));
            undo.keep();
            return List.copyOf(clones);
        }
    }

    Snapshots.Attached startAttached(Manifest manifest, CloneSpec spec) {
        Way way = way(manifest, spec);
        try (Undo undo = new Undo()) {
            ManagedVm clone = create(manifest, way, spec.name(), spec, true, undo);
            Attachment workload = clone.attachWhile(() -> start(clone, manifest, way));
            undo.keep();
            return new Snapshots.Attached(clone, workload);
        }
    }

    private Way way(Manifest manifest, CloneSpec spec) {
        Blueprint blueprint = manifest.blueprint();
        manifest.requireWorkload();
        if (blueprint.memory().hugePages()) {
            HugePages.require((long) blueprint.memoryMib() * spec.count());
        }
        VmSpec.Backends used = blueprint.backends();
        if (manifest.hasMemory()) {
            Hypervisor hypervisor = new Compatibility(backends).hypervisorFor(manifest, spec.hypervisor());
            return new Way(
                    blueprint,
                    hypervisor,
                    backends.memoryFor(
                            new Engine(hypervisor, manifest.accelerator()), blueprint.memory(), spec.memoryMode()));
        }
        if (!spec.memoryMode().equals(VmSpec.Backends.AUTO)) {
            throw new RametException("the snapshot " + manifest.name()
                    + " holds only a disk, so its clones boot and have no memory mode");
        }
        Hypervisor hypervisor =
                vms.hypervisorToBoot(blueprint, spec.hypervisor(), files.store().use(manifest, folder -> folder));
        return new Way(
                blueprint.with(new VmSpec.Backends(hypervisor.name(), used.storage(), used.network(), used.profile())),
                hypervisor,
                null);
    }

    private ManagedVm create(
            Manifest manifest, Way way, @Nullable String name, CloneSpec spec, boolean removeOnExit, Undo undo) {
        MemorySource memory = way.memory();
        VmState.Boot planned = VmState.Boot.planned(
                manifest.accelerator(),
                manifest.hypervisorVersion(),
                manifest.guest(),
                memory == null ? null : memory.name());
        ManagedVm clone = vms.createClone(
                name,
                way.blueprint(),
                ports(manifest, spec),
                removeOnExit,
                new VmRecord.Origin(manifest.name(), manifest.id(), !manifest.hasMemory()),
                folder -> new VmState(
                        VmInfo.Status.CREATED,
                        files.furnish(manifest, way.hypervisor(), folder),
                        planned,
                        manifest.health(),
                        null,
                        false));
        undo.add(() -> clone.forceRemove(Duration.ZERO));
        return clone;
    }

    private void start(ManagedVm clone, Manifest manifest, Way way) {
        MemorySource memory = way.memory();
        if (memory != null) {
            clone.restore(Backends.snapshotting(way.hypervisor()), memory, files.memory(manifest, clone.folder()));
        } else {
            clone.start(Progress.SILENT);
        }
    }

    private static List<PublishedPort> ports(Manifest manifest, CloneSpec spec) {
        Stream<PublishedPort> inherited = manifest.ports().stream()
                .filter(port -> spec.ports().stream()
                        .noneMatch(
                                asked -> asked.guestPort() == port.guestPort() && asked.protocol() == port.protocol()));
        return Stream.concat(inherited, spec.ports().stream()).toList();
    }
}
