package dev.ramet.core.internal.snapshot;

import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.Trace;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.Resolver;
import dev.ramet.api.network.SecretUse;
import dev.ramet.api.snapshot.CloneSpec;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.GpuSpec;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.RestartPolicy;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.device.Leases;
import dev.ramet.core.internal.health.HealthChecks;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.launch.CloneClock;
import dev.ramet.core.internal.launch.HugePages;
import dev.ramet.core.internal.launch.Recipe;
import dev.ramet.core.internal.launch.SpareMaker;
import dev.ramet.core.internal.launch.SpareVm;
import dev.ramet.core.internal.launch.Starter;
import dev.ramet.core.internal.launch.VmNetworks;
import dev.ramet.core.internal.lifecycle.ManagedVm;
import dev.ramet.core.internal.lifecycle.VmRegistry;
import dev.ramet.core.internal.lifecycle.VmTable;
import dev.ramet.core.internal.log.InheritedLog;
import dev.ramet.core.internal.model.GpuPlan;
import dev.ramet.core.internal.model.Names;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.support.Parallel;
import dev.ramet.support.Undo;
import dev.ramet.support.Uninterruptible;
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
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Starts clones: all that were asked for, or none. */
@Component(service = Cloner.class)
public final class Cloner {
    static final int MAX_COUNT = 1000;

    /** More starts at once would only share the processors, and bring each closer to its deadline. */
    private static final int PARALLEL_STARTS = 2 * Runtime.getRuntime().availableProcessors();

    /** What the clones of one request have in common. The recipe is null for those of a disk, which boot. */
    private record Batch(
            Manifest manifest,
            CloneSpec spec,
            List<PublishedPort> ports,
            ResolvedSpec resolved,
            Recipe.Source source,
            @Nullable Recipe recipe,
            long askedNanos) {}

    private final SnapshotFiles files;
    private final VmRegistry vms;
    private final VmTable table;
    private final ClonePools pools;
    private final SpareMaker maker;
    private final Starter starter;
    private final Leases leases;
    private final CloneClock clock;
    private final VmNetworks networks;

    @Activate
    public Cloner(
            @Reference SnapshotStore store,
            @Reference Backends backends,
            @Reference VmRegistry vms,
            @Reference VmTable table,
            @Reference ClonePools pools,
            @Reference SpareMaker maker,
            @Reference Starter starter,
            @Reference Leases leases,
            @Reference CloneClock clock,
            @Reference VmNetworks networks) {
        files = new SnapshotFiles(store, backends);
        this.vms = vms;
        this.table = table;
        this.pools = pools;
        this.maker = maker;
        this.starter = starter;
        this.leases = leases;
        this.clock = clock;
        this.networks = networks;
    }

    /** What can be refused without a snapshot. */
    void validate(CloneSpec spec) {
        if (spec.count() < 1 || spec.count() > MAX_COUNT) {
            throw RametException.invalid("the number of clones must be from 1 to " + MAX_COUNT);
        }
        if (spec.count() > 1
                && spec.ports().stream()
                        .anyMatch(port -> port.hostPort() != 0 && !port.hostIp().equals(PublishedPort.ANY_LOOPBACK))) {
            throw RametException.invalid(
                    "several clones cannot share one host port; leave out the port or the address, and each gets its own");
        }
        if (spec.count() > 1 && !spec.gpus().stream().allMatch(GpuSpec.ANY::equals)) {
            throw RametException.invalid("several clones cannot share one GPU; --gpu auto gives each its own");
        }
        vms.requireFree(askedPorts(spec));
        Optional.ofNullable(spec.name()).ifPresent(Names::requireValid);
        for (String name : names(spec)) {
            if (name != null) {
                table.requireFree(name);
            }
        }
    }

    List<Vm> start(Manifest manifest, CloneSpec spec) {
        Batch batch = batch(manifest, spec);
        try (Undo undo = new Undo()) {
            List<ManagedVm> clones = new ArrayList<>();
            List<Runnable> starts = new ArrayList<>();
            Queue<SpareVm> spares = sparesFor(batch, undo);
            for (String name : names(spec)) {
                ManagedVm clone = create(batch, name, Optional.ofNullable(spares.poll()), false, undo);
                Runnable start = () -> start(clone, batch);
                starts.add(clones.isEmpty() ? Trace.carriedInto(start) : start);
                clones.add(clone);
            }
            Trace.mark("create");
            Parallel.forEach(starts, PARALLEL_STARTS, Runnable::run);
            if (clones.size() > 1) {
                Trace.mark("start the other clones");
            }
            undo.keep();
            expectAnother(batch);
            return List.copyOf(clones);
        }
    }

    Snapshots.Attached startAttached(Manifest manifest, CloneSpec spec) {
        Batch batch = batch(manifest, spec);
        try (Undo undo = new Undo()) {
            ManagedVm clone = create(batch, spec.name(), takeSpare(batch), true, undo);
            Attachment workload = clone.attachWhile(() -> start(clone, batch));
            undo.keep();
            expectAnother(batch);
            return new Snapshots.Attached(clone, workload);
        }
    }

    /** One clone, which is restored by its first start. */
    Vm create(Manifest manifest, VmSpec spec) {
        NetworkSpec network = manifest.resolved().network();
        return create(manifest, spec, network.egress(), network.secrets(), true);
    }

    private Vm create(Manifest manifest, VmSpec spec, Egress egress, List<SecretUse> secrets, boolean inheritsLog) {
        if (!spec.name().isEmpty()) {
            table.requireFree(spec.name());
        }
        if (!spec.hostname().isEmpty()) {
            Names.requireValidHostname(spec.hostname());
        }
        manifest.requireNothingParked();
        Optional.ofNullable(spec.workload().health()).ifPresent(HealthChecks::validate);
        Batch batch = batch(
                manifest,
                CloneSpec.of(1)
                        .withPorts(spec.ports())
                        .withEgress(egress)
                        .withArchitecture(spec.machine().architecture()));
        ResolvedSpec resolved = CloneRequests.apply(spec, manifest)
                .withEgress(egress)
                .change(clone -> clone.withNetwork(clone.network().withSecrets(secrets)))
                .withBackends(batch.resolved().backends())
                .change(clone -> spec.network().joins().isEmpty()
                        ? clone.withNetwork(withoutGoneNetwork(clone.network()))
                        : clone);

        try (Undo undo = new Undo()) {
            Optional<SpareVm> spare = spec.network().joins().isEmpty() ? takeSpare(batch) : Optional.empty();
            ManagedVm clone = add(batch, resolved, spare);
            undo.add(clone::remove);
            if (inheritsLog) {
                files.store().use(manifest, folder -> InheritedLog.passOn(folder, clone.folder()));
            }
            clone.store();
            undo.keep();
            expectAnother(batch);
            return clone;
        }
    }

    /** A test's network goes with the test. The interface that the source had there then leads out, as a new container's would. */
    private NetworkSpec withoutGoneNetwork(NetworkSpec inherited) {
        return inherited.joins().stream()
                .filter(join -> !inherited.ownCard() && !networks.exists(join.network()))
                .findFirst()
                .map(gone -> inherited.leaving(gone.network()).withOwnCard(true))
                .orElse(inherited);
    }

    /** The clone is made before the VM goes, so that a refusal leaves that as it was. */
    Vm reset(Manifest manifest, ManagedVm old) {
        VmSpec had = old.spec();
        NetworkSpec network = had.network();
        List<PublishedPort> published = old.record().boot().ports();
        Vm clone = create(
                manifest,
                VmSpec.of("", ProcessSpec.of(List.of()))
                        .with()
                        .hostname(had.hostname())
                        .labels(GroupInfo.markingAsReset(had.labels(), had.name()))
                        .annotations(had.annotations())
                        .ports(published.isEmpty() ? had.ports() : published)
                        .network(NetworkSpec.PLAIN
                                .withJoins(network.joins())
                                .withOwnCard(network.ownCard())
                                .withAliases(network.aliases())
                                .withResolver(Resolver.DEFAULTS.withLinks(
                                        network.resolver().links())))
                        .lifecycle(had.lifecycle())
                        .build(),
                egressAfterReset(manifest, old.record()),
                manifest.resolved().network().preferring(network.secrets()).secrets(),
                false);
        try (Undo undo = new Undo()) {
            undo.add(clone::remove);
            clone.setTerm(old.term());
            old.forceRemove(Duration.ZERO, false);
            undo.keep();
        }
        Uninterruptible.run(() -> {
            clone.rename(had.name());
            clone.start(Progress.SILENT);
        });
        return clone;
    }

    /** A VM keeps its own policy, unless it goes to another snapshot than its origin and that one's is narrower. */
    private static Egress egressAfterReset(Manifest manifest, VmRecord vm) {
        Egress own = vm.resolved().network().egress();
        Egress snapshots = manifest.resolved().network().egress();
        return snapshots.isWithin(own) && !origin(manifest).equals(vm.origin()) ? snapshots : own;
    }

    /** A snapshot that has just been taken is about to be cloned, as a rule. */
    void expectFirst(Manifest manifest) {
        try {
            if (manifest.hasMemory()) {
                expectAnother(batch(manifest, CloneSpec.of(1)));
            }
        } catch (RametException e) {
            // The clone will be told why.
        }
    }

    private void expectAnother(Batch batch) {
        Recipe recipe = batch.recipe();
        if (recipe != null && !batch.resolved().wantsGpus() && batch.manifest().origin() == SnapshotInfo.Origin.USER) {
            pools.expectClone(batch.manifest(), recipe, batch.ports());
        }
    }

    private Batch batch(Manifest manifest, CloneSpec spec) {
        long asked = System.nanoTime();
        manifest.requireWorkload();
        Compatibility.requirePlatform(manifest, spec.architecture());
        ResolvedSpec resolved =
                networks.withSecrets(withEgress(withGpus(manifest, spec), spec.egress()), spec.secrets());
        if (resolved.machine().memory().hugePages() && !pools.has(manifest)) {
            HugePages.require((long) resolved.machine().memoryMib() * spec.count());
        }
        if (manifest.hasMemory()) {
            Recipe recipe = files.recipe(manifest, spec.hypervisor(), memoryMode(resolved, spec))
                    .withEgress(resolved.network().egress());
            return new Batch(manifest, spec, ports(manifest, spec), resolved, recipe.source(), recipe, asked);
        }
        if (!spec.memoryMode().equals(VmSpec.Backends.AUTO)) {
            throw RametException.invalid("the snapshot " + manifest.name()
                    + " holds only a disk, so its clones boot and have no memory mode");
        }
        Hypervisor hypervisor = starter.hypervisorToBoot(
                resolved, spec.hypervisor(), files.store().use(manifest, folder -> folder));

        return new Batch(
                manifest,
                spec,
                ports(manifest, spec),
                resolved.withBackends(resolved.backends().withHypervisor(hypervisor.name())),
                files.source(manifest, hypervisor),
                null,
                asked);
    }

    private ResolvedSpec withEgress(ResolvedSpec resolved, @Nullable Egress egress) {
        if (egress == null || egress.equals(resolved.network().egress())) {
            return resolved;
        }
        ResolvedSpec changed = resolved.withEgress(egress);
        networks.check(changed.backends().network(), NetworkSpec.PLAIN.withEgress(egress), List.of(), Progress.SILENT);
        return changed;
    }

    private ResolvedSpec withGpus(Manifest manifest, CloneSpec spec) {
        ResolvedSpec resolved = manifest.resolved();
        GpuPlan had = resolved.gpus();
        if (had != null) {
            GpuPlan plan = had.forClone(spec.gpus());
            leases.check(plan);
            return resolved.withGpus(plan);
        }
        if (!spec.gpus().isEmpty()) {
            throw RametException.invalid("the snapshot " + manifest.name()
                    + " has neither slots nor a driver for GPUs; take it of a VM that was run with --gpu none");
        }
        return resolved;
    }

    private static String memoryMode(ResolvedSpec resolved, CloneSpec spec) {
        if (!resolved.wantsGpus()) {
            return spec.memoryMode();
        }
        if (!Set.of(VmSpec.Backends.AUTO, Leases.MEMORY_MODE).contains(spec.memoryMode())) {
            throw RametException.invalid(
                    "a GPU pins all of a clone's memory, so its memory mode is eager, not " + spec.memoryMode());
        }
        return Leases.MEMORY_MODE;
    }

    private Optional<SpareVm> takeSpare(Batch batch) {
        return Optional.ofNullable(batch.recipe())
                .filter(_ -> !batch.resolved().wantsGpus())
                .flatMap(recipe ->
                        pools.take(batch.manifest(), recipe, batch.spec().memoryMode(), batch.ports()));
    }

    /** Of several clones, every VMM is started before any guest runs, or the first guests would slow the last starts. */
    private Queue<SpareVm> sparesFor(Batch batch, Undo undo) {
        int count = batch.spec().count();
        Queue<SpareVm> spares = new ConcurrentLinkedQueue<>();
        undo.add(() -> Parallel.forEach(List.copyOf(spares), PARALLEL_STARTS, SpareVm::discard));
        Stream.generate(() -> takeSpare(batch))
                .limit(count)
                .takeWhile(Optional::isPresent)
                .forEach(spare -> spares.add(spare.orElseThrow()));
        Recipe recipe = batch.recipe();
        if (count > 1 && recipe != null && SpareMaker.mayMakeUnasked(batch.resolved(), batch.ports())) {
            Parallel.forEach(
                    Collections.nCopies(count - spares.size(), recipe),
                    PARALLEL_STARTS,
                    same -> spares.add(maker.vmm(same, batch.ports())));
            Trace.mark("start the VMMs");
        }
        return spares;
    }

    private ManagedVm create(
            Batch batch, @Nullable String name, Optional<SpareVm> spare, boolean removeOnExit, Undo undo) {
        ManagedVm clone = add(
                batch,
                batch.resolved()
                        .adding(batch.spec().labels(), batch.spec().environment())
                        .change(spec -> spec.withName(requireNonNullElse(name, ""))
                                .withLifecycle(
                                        removeOnExit
                                                ? spec.lifecycle()
                                                        .withRestart(RestartPolicy.NEVER)
                                                        .withRemoveOnExit(true)
                                                : spec.lifecycle())),
                spare);
        undo.add(() -> clone.forceRemove(Duration.ZERO));
        return clone;
    }

    static VmRecord.Origin origin(Manifest manifest) {
        return new VmRecord.Origin(manifest.name(), manifest.id(), !manifest.hasMemory());
    }

    private ManagedVm add(Batch batch, ResolvedSpec resolved, Optional<SpareVm> spare) {
        Recipe recipe = batch.recipe();
        return vms.createClone(
                resolved.change(spec -> spec.withPorts(batch.ports())),
                recipe == null ? batch.manifest().planned(null) : recipe.planned(),
                origin(batch.manifest()),
                batch.spec().term(),
                spare,
                batch.source()::populate);
    }

    private void start(ManagedVm clone, Batch batch) {
        Recipe recipe = batch.recipe();
        if (recipe != null) {
            clone.restore(recipe);
        } else {
            clone.start(Progress.SILENT);
        }
        clock.note(batch.askedNanos());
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
