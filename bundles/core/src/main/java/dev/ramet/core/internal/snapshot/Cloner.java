package dev.ramet.core.internal.snapshot;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.Trace;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.snapshot.CloneSpec;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.GpuSpec;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.device.GpuPlan;
import dev.ramet.core.internal.device.Leases;
import dev.ramet.core.internal.vm.Blueprint;
import dev.ramet.core.internal.vm.HugePages;
import dev.ramet.core.internal.vm.ManagedVm;
import dev.ramet.core.internal.vm.Names;
import dev.ramet.core.internal.vm.Recipe;
import dev.ramet.core.internal.vm.SpareMaker;
import dev.ramet.core.internal.vm.SpareVm;
import dev.ramet.core.internal.vm.VmRecord;
import dev.ramet.core.internal.vm.VmRegistry;
import dev.ramet.core.internal.vm.VmState;
import dev.ramet.support.Parallel;
import dev.ramet.support.Undo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Starts clones: all that were asked for, or none. */
final class Cloner {
    static final int MAX_COUNT = 1000;

    /** More starts at once would only share the processors, and bring each closer to its deadline. */
    private static final int PARALLEL_STARTS = 2 * Runtime.getRuntime().availableProcessors();

    /** What the clones of one request have in common. The recipe is null for those of a disk, which boot. */
    private record Brood(
            Manifest manifest,
            CloneSpec spec,
            List<PublishedPort> ports,
            Blueprint blueprint,
            Recipe.Source source,
            @Nullable Recipe recipe,
            long askedNanos) {}

    private final SnapshotFiles files;
    private final VmRegistry vms;
    private final ClonePools pools;

    Cloner(SnapshotFiles files, VmRegistry vms, ClonePools pools) {
        this.files = files;
        this.vms = vms;
        this.pools = pools;
    }

    /** What can be refused without a snapshot. */
    void validate(CloneSpec spec) {
        if (spec.count() < 1 || spec.count() > MAX_COUNT) {
            throw new RametException("the number of clones must be from 1 to " + MAX_COUNT);
        }
        if (spec.count() > 1
                && spec.ports().stream()
                        .anyMatch(port -> port.hostPort() != 0 && !port.hostIp().equals(PublishedPort.ANY_LOOPBACK))) {
            throw new RametException(
                    "several clones cannot share one host port; leave out the port or the address, and each gets its own");
        }
        if (spec.count() > 1 && !spec.gpus().stream().allMatch(GpuSpec.ANY::equals)) {
            throw new RametException("several clones cannot share one GPU; --gpu auto gives each its own");
        }
        vms.requireFree(askedPorts(spec));
        Optional.ofNullable(spec.name()).ifPresent(Names::requireValid);
        for (String name : names(spec)) {
            if (name != null) {
                vms.requireFree(Names.requireValid(name));
            }
        }
    }

    List<Vm> start(Manifest manifest, CloneSpec spec) {
        Brood brood = brood(manifest, spec);
        try (Undo undo = new Undo()) {
            List<ManagedVm> clones = new ArrayList<>();
            List<Runnable> starts = new ArrayList<>();
            Queue<SpareVm> spares = sparesFor(brood, undo);
            for (String name : names(spec)) {
                ManagedVm clone = create(brood, name, Optional.ofNullable(spares.poll()), false, undo);
                Runnable start = () -> start(clone, brood);
                starts.add(clones.isEmpty() ? Trace.carriedInto(start) : start);
                clones.add(clone);
            }
            Trace.mark("create");
            Parallel.forEach(starts, PARALLEL_STARTS, Runnable::run);
            if (clones.size() > 1) {
                Trace.mark("start the other clones");
            }
            undo.keep();
            expectAnother(brood);
            return List.copyOf(clones);
        }
    }

    Snapshots.Attached startAttached(Manifest manifest, CloneSpec spec) {
        Brood brood = brood(manifest, spec);
        try (Undo undo = new Undo()) {
            ManagedVm clone = create(brood, spec.name(), takeSpare(brood), true, undo);
            Attachment workload = clone.attachWhile(() -> start(clone, brood));
            undo.keep();
            expectAnother(brood);
            return new Snapshots.Attached(clone, workload);
        }
    }

    /** One clone, which is restored by its first start. */
    Vm create(Manifest manifest, VmSpec spec) {
        CloneSpec one = new CloneSpec(
                1,
                spec.name(),
                spec.ports(),
                VmSpec.Backends.AUTO,
                VmSpec.Backends.AUTO,
                List.of(),
                false,
                Term.UNLIMITED);
        Optional.ofNullable(spec.name()).map(Names::requireValid).ifPresent(vms::requireFree);
        Optional.ofNullable(spec.hostname()).ifPresent(Names::requireValidHostname);
        manifest.requireNothingParked();
        Brood brood = brood(manifest, one);
        Blueprint blueprint =
                CloneRequests.apply(spec, manifest).with(brood.blueprint().backends());

        try (Undo undo = new Undo()) {
            Optional<SpareVm> spare = spec.network().joins().isEmpty() ? takeSpare(brood) : Optional.empty();
            ManagedVm clone = vms.createClone(
                    spec.name(),
                    spec.hostname(),
                    blueprint,
                    brood.ports(),
                    spec.removeOnExit(),
                    origin(manifest),
                    Term.UNLIMITED,
                    spare,
                    furnisher(brood));
            undo.add(clone::remove);
            clone.store();
            undo.keep();
            expectAnother(brood);
            return clone;
        }
    }

    /** A snapshot that has just been taken is about to be cloned, as a rule. */
    void expectFirst(Manifest manifest) {
        try {
            if (manifest.hasMemory()) {
                expectAnother(brood(manifest, CloneSpec.of(1)));
            }
        } catch (RametException e) {
            // The clone will be told why.
        }
    }

    private void expectAnother(Brood brood) {
        Recipe recipe = brood.recipe();
        if (recipe != null && !brood.blueprint().wantsGpus() && brood.manifest().origin() == SnapshotInfo.Origin.USER) {
            pools.expectClone(brood.manifest(), recipe, brood.ports());
        }
    }

    private Brood brood(Manifest manifest, CloneSpec spec) {
        long asked = System.nanoTime();
        manifest.requireWorkload();
        Blueprint blueprint = withGpus(manifest, spec);
        if (blueprint.memory().hugePages() && !pools.has(manifest)) {
            HugePages.require((long) blueprint.memoryMib() * spec.count());
        }
        if (manifest.hasMemory()) {
            Recipe recipe = files.recipe(manifest, spec.hypervisor(), memoryMode(blueprint, spec));
            return new Brood(manifest, spec, ports(manifest, spec), blueprint, recipe.source(), recipe, asked);
        }
        if (!spec.memoryMode().equals(VmSpec.Backends.AUTO)) {
            throw new RametException("the snapshot " + manifest.name()
                    + " holds only a disk, so its clones boot and have no memory mode");
        }
        Hypervisor hypervisor =
                vms.hypervisorToBoot(blueprint, spec.hypervisor(), files.store().use(manifest, folder -> folder));

        return new Brood(
                manifest,
                spec,
                ports(manifest, spec),
                blueprint.with(blueprint.backends().withHypervisor(hypervisor.name())),
                files.source(manifest, hypervisor),
                null,
                asked);
    }

    private Blueprint withGpus(Manifest manifest, CloneSpec spec) {
        Blueprint blueprint = manifest.blueprint();
        GpuPlan had = blueprint.gpus();
        if (had != null) {
            GpuPlan plan = had.forClone(spec.gpus());
            vms.leases().check(plan);
            return blueprint.withGpus(plan);
        }
        if (!spec.gpus().isEmpty()) {
            throw new RametException("the snapshot " + manifest.name()
                    + " has neither slots nor a driver for GPUs; take it of a VM that was run with --gpu none");
        }
        return blueprint;
    }

    private static String memoryMode(Blueprint blueprint, CloneSpec spec) {
        if (!blueprint.wantsGpus()) {
            return spec.memoryMode();
        }
        if (!Set.of(VmSpec.Backends.AUTO, Leases.MEMORY_MODE).contains(spec.memoryMode())) {
            throw new RametException(
                    "a GPU pins all of a clone's memory, so its memory mode is eager, not " + spec.memoryMode());
        }
        return Leases.MEMORY_MODE;
    }

    private Optional<SpareVm> takeSpare(Brood brood) {
        return Optional.ofNullable(brood.recipe())
                .filter(_ -> !brood.blueprint().wantsGpus())
                .flatMap(recipe ->
                        pools.take(brood.manifest(), recipe, brood.spec().memoryMode(), brood.ports()));
    }

    /** Of several clones, every VMM is started before any guest runs, or the first guests would slow the last starts. */
    private Queue<SpareVm> sparesFor(Brood brood, Undo undo) {
        int count = brood.spec().count();
        Queue<SpareVm> spares = new ConcurrentLinkedQueue<>();
        undo.add(() -> Parallel.forEach(List.copyOf(spares), PARALLEL_STARTS, SpareVm::discard));
        Stream.generate(() -> takeSpare(brood))
                .limit(count)
                .takeWhile(Optional::isPresent)
                .forEach(spare -> spares.add(spare.orElseThrow()));
        Recipe recipe = brood.recipe();
        if (count > 1 && recipe != null && SpareMaker.mayMakeUnasked(brood.blueprint(), brood.ports())) {
            Parallel.forEach(
                    Collections.nCopies(count - spares.size(), recipe),
                    PARALLEL_STARTS,
                    same -> spares.add(vms.spareMaker().vmm(same, brood.ports())));
            Trace.mark("start the VMMs");
        }
        return spares;
    }

    private ManagedVm create(
            Brood brood, @Nullable String name, Optional<SpareVm> spare, boolean removeOnExit, Undo undo) {
        ManagedVm clone = vms.createClone(
                name,
                null,
                brood.blueprint(),
                brood.ports(),
                removeOnExit,
                origin(brood.manifest()),
                brood.spec().term(),
                spare,
                furnisher(brood));
        undo.add(() -> clone.forceRemove(Duration.ZERO));
        return clone;
    }

    static VmRecord.Origin origin(Manifest manifest) {
        return new VmRecord.Origin(manifest.name(), manifest.id(), !manifest.hasMemory());
    }

    private static VmRegistry.Furnisher furnisher(Brood brood) {
        Manifest manifest = brood.manifest();
        Recipe recipe = brood.recipe();
        return folder -> VmState.created(
                brood.source().furnish(folder),
                recipe == null ? manifest.planned(null) : recipe.planned(),
                manifest.health());
    }

    private void start(ManagedVm clone, Brood brood) {
        Recipe recipe = brood.recipe();
        if (recipe != null) {
            clone.restore(recipe);
        } else {
            clone.start(Progress.SILENT);
        }
        vms.cloneClock().note(brood.askedNanos());
    }

    /** Null stands for a generated one. */
    private static List<@Nullable String> names(CloneSpec spec) {
        List<@Nullable String> names = new ArrayList<>();
        for (int number = 1; number <= spec.count(); number++) {
            names.add(spec.name() == null || spec.count() == 1 ? spec.name() : spec.name() + "-" + number);
        }
        return names;
    }

    private static List<PublishedPort> ports(Manifest manifest, CloneSpec spec) {
        Stream<PublishedPort> inherited = manifest.ports().stream()
                .filter(port -> spec.ports().stream()
                        .noneMatch(
                                asked -> asked.guestPort() == port.guestPort() && asked.protocol() == port.protocol()));
        return Stream.concat(
                        spec.ownAddress() ? inherited.map(PublishedPort::onOwnAddress) : inherited,
                        askedPorts(spec).stream())
                .toList();
    }

    /** Several clones can have one host port only on addresses of their own. */
    private static List<PublishedPort> askedPorts(CloneSpec spec) {
        return spec.ports().stream()
                .map(port ->
                        spec.ownAddress() || (spec.count() > 1 && port.hostPort() != 0) ? port.onOwnAddress() : port)
                .toList();
    }
}
