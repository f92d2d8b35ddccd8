package dev.ramet.core.internal.snapshot;

import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.image.ArtifactRegistry;
import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.memory.PageServerInfo;
import dev.ramet.api.memory.PageServers;
import dev.ramet.api.memory.ServeOptions;
import dev.ramet.api.snapshot.CloneSpec;
import dev.ramet.api.snapshot.CloneTimes;
import dev.ramet.api.snapshot.ExportOptions;
import dev.ramet.api.snapshot.HostNeeds;
import dev.ramet.api.snapshot.ImportOptions;
import dev.ramet.api.snapshot.Lineage;
import dev.ramet.api.snapshot.MemberClone;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.SnapshotWorkload;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.host.Engine;
import dev.ramet.core.internal.launch.CloneClock;
import dev.ramet.core.internal.launch.SealedClones;
import dev.ramet.core.internal.lifecycle.ManagedVm;
import dev.ramet.core.internal.lifecycle.VmRegistry;
import dev.ramet.core.internal.lifecycle.VmTable;
import dev.ramet.core.internal.model.ImageFiles;
import dev.ramet.core.internal.model.Names;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.core.internal.volume.Shares;
import dev.ramet.support.Mutex;
import dev.ramet.support.Undo;
import dev.ramet.support.service.Artifacts;
import dev.ramet.support.service.Envelopes;
import dev.ramet.support.service.MemberImports;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/** Snapshots and clones, as front ends see them. */
@Component(immediate = true)
public final class SnapshotService implements Snapshots, MemberImports {
    private static final Logger LOG = System.getLogger(SnapshotService.class.getName());

    private final SnapshotStore store;
    private final VmTable vms;
    private final SealedClones sealedClones;
    private final CloneClock clock;
    private final AutoCloseable removals;
    private final SnapshotTaker taker;
    private final Cloner cloner;
    private final Cuts cuts;
    private final ClonePools pools;
    private final Transfers transfers;
    private final SnapshotFiles files;
    private final LayerCollector layers;
    private final SnapshotTerms terms;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    private volatile @Nullable PageServers pageServers;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    private volatile @Nullable ArtifactRegistry registry;

    private final Backends backends;
    private final Mutex cutting = new Mutex();

    /** Snapshots of forks that have no clones yet. */
    private final Set<String> forking = ConcurrentHashMap.newKeySet();

    @Activate
    public SnapshotService(
            @Reference SnapshotStore store,
            @Reference VmRegistry vmRegistry,
            @Reference VmTable vms,
            @Reference Cloner cloner,
            @Reference SealedClones sealedClones,
            @Reference CloneClock clock,
            @Reference Backends backends,
            @Reference Shares shares,
            @Reference ClonePools pools,
            @Reference Envelopes envelopes) {
        this.pools = pools;
        this.store = store;
        this.vms = vms;
        taker = new SnapshotTaker(store, backends, shares);

        transfers = new Transfers(store, backends, envelopes);
        files = new SnapshotFiles(store, backends);
        this.cloner = cloner;
        this.sealedClones = sealedClones;
        this.clock = clock;
        cuts = new Cuts(store, taker, files, vmRegistry, clock);
        this.backends = backends;
        removals = vms.onRemoval(
                vm -> Optional.ofNullable(vm.origin()).ifPresent(origin -> dropIfUnused(origin.snapshot())));
        store.list().forEach(manifest -> dropIfUnused(manifest.name()));
        layers = new LayerCollector(vms);
        terms = new SnapshotTerms(store, name -> remove(name, true));
        store.list().forEach(terms::watch);
    }

    @Deactivate
    void deactivate() throws Exception {
        removals.close();
        terms.close();
        layers.close();
    }

    @Override
    public SnapshotInfo create(Vm source, @Nullable String tag, SnapshotInfo.Kind kind, boolean gpuWarm) {
        return create(source, tag, kind, gpuWarm, Term.UNLIMITED);
    }

    @Override
    public SnapshotInfo createForTerm(Vm source, @Nullable String tag, Term term) {
        return create(source, tag, SnapshotInfo.Kind.DIFF, false, term);
    }

    private SnapshotInfo create(Vm source, @Nullable String tag, SnapshotInfo.Kind kind, boolean gpuWarm, Term term) {
        Manifest manifest = taker.take(
                aboutToSnapshot(source),
                new SnapshotTaker.Request(
                        tag == null ? generatedName(source) : tag,
                        kind,
                        SnapshotInfo.Origin.USER,
                        null,
                        gpuWarm,
                        term));
        terms.watch(manifest);
        cloner.expectFirst(manifest);
        return manifest.info();
    }

    @Override
    public List<SnapshotInfo> createTogether(Map<String, Vm> sources) {
        Map<String, ManagedVm> managed = new TreeMap<>();
        sources.forEach((tag, vm) -> managed.put(tag, aboutToSnapshot(vm)));
        if (managed.isEmpty() || Set.copyOf(managed.values()).size() < managed.size()) {
            throw RametException.invalid("a cut is of one or more VMs, each once");
        }
        // Two cuts that each held some of the same VMs would wait for each other.
        return cutting.get(() -> cuts.take(managed)).stream()
                .map(Manifest::info)
                .toList();
    }

    @Override
    public List<Vm> cloneTogether(List<MemberClone> members, String memoryMode) {
        return members.isEmpty() ? List.of() : cuts.start(members, memoryMode);
    }

    @Override
    public List<Vm> resetTogether(List<MemberClone> members) {
        return members.isEmpty() ? List.of() : cuts.replace(members);
    }

    @Override
    public void requireRestorable(String name, String memoryMode) {
        cuts.recipe(store.get(name), memoryMode);
    }

    @Override
    public HostNeeds needs(String name) {
        return store.get(name).needs();
    }

    @Override
    public void requireFree(String name) {
        store.requireFree(name);
    }

    @Override
    public List<SnapshotInfo> list() {
        return store.list().stream().map(Manifest::info).toList();
    }

    @Override
    public List<SnapshotInfo> listCountingSharedOnce() {
        SharedSpace space = new SharedSpace();
        List<SnapshotInfo> listed = new ArrayList<>();
        forEachRemaining(
                store.list(),
                manifest -> listed.add(manifest.info(store.use(manifest, folder -> {
                    long bytes = 0;
                    for (String file : manifest.digests().keySet()) {
                        bytes += ImageFiles.includes(file) ? 0 : space.add(folder.resolve(file));
                    }
                    return bytes;
                }))));
        return listed;
    }

    /** Forks, terms and the start cache remove snapshots at any moment, which must not fail the work on the others. */
    private void forEachRemaining(List<Manifest> manifests, Consumer<Manifest> work) {
        for (Manifest manifest : manifests) {
            try {
                work.accept(manifest);
            } catch (RametException e) {
                if (store.holds(manifest)) {
                    throw e;
                }
            }
        }
    }

    @Override
    public SnapshotInfo get(String name) {
        return store.get(name).info();
    }

    @Override
    public SnapshotWorkload workload(String name) {
        Manifest manifest = store.get(name);
        ResolvedSpec had = manifest.resolved();
        return new SnapshotWorkload(
                had.machine().guestArchitecture(),
                had.imageId(),
                had.process(),
                had.health(),
                had.spec().labels(),
                manifest.ports());
    }

    @Override
    public Map<String, Lineage> lineages() {
        return store.list().stream()
                .collect(Collectors.toMap(Manifest::name, one -> new Lineage(one.id(), one.source(), one.parentId())));
    }

    @Override
    public VmSpec spec(String name) {
        return store.get(name).resolved().spec();
    }

    @Override
    public void verify(String name) {
        store.verify(store.get(name), _ -> true, FileDigests::of);
    }

    @Override
    public void remove(String name, boolean force) {
        List<String> clones = force ? List.of() : clonesOf(store.get(name));
        if (!clones.isEmpty()) {
            throw RametException.conflict(
                    "the snapshot %s has clones (%s); remove them first, or use -f, which leaves them running"
                            .formatted(name, String.join(", ", clones)));
        }
        store.remove(name);
        layers.collectNow();
    }

    @Override
    public List<String> prune(Predicate<SnapshotInfo> chosen) {
        List<Manifest> unused = store.list().stream()
                .filter(manifest -> chosen.test(manifest.info())
                        && clonesOf(manifest).isEmpty()
                        && !pools.has(manifest)
                        && !forking.contains(manifest.name()))
                .toList();
        forEachRemaining(unused, manifest -> store.remove(manifest.name()));
        layers.collectNow();
        return unused.stream().map(Manifest::name).toList();
    }

    @Override
    public Attached cloneAttached(String name, CloneSpec spec) {
        cloner.validate(spec);
        return cloner.startAttached(store.get(name), spec);
    }

    @Override
    public List<Vm> clone(String name, CloneSpec spec) {
        cloner.validate(spec);
        return cloner.start(store.get(name), spec);
    }

    @Override
    public Vm createClone(String name, VmSpec spec) {
        return cloner.create(store.get(name), spec);
    }

    @Override
    public Vm reset(Vm vm, @Nullable String name) {
        ManagedVm old = vms.get(vm.info().id());
        VmRecord.Origin origin = old.record().origin();
        if (name != null) {
            return cloner.reset(store.get(name), old);
        } else if (origin == null) {
            throw RametException.invalid("the VM " + old.record().name() + " is no clone; name a snapshot with --to");
        }
        Manifest manifest = store.get(origin.snapshot());
        if (!manifest.id().equals(origin.snapshotId())) {
            throw RametException.conflict(
                    "the snapshot %s is no longer the one that %s was cloned from; name it with --to"
                            .formatted(manifest.name(), old.record().name()));
        }
        return cloner.reset(manifest, old);
    }

    @Override
    public CloneTimes cloneTimes() {
        return clock.read();
    }

    @Override
    public List<Vm> fork(Vm source, CloneSpec spec) {
        cloner.validate(spec);
        String name = generatedName(source);
        try (Undo afterwards = new Undo()) {
            afterwards.add(() -> dropIfUnused(name));
            afterwards.add(() -> forking.remove(name));
            forking.add(name);
            return cloner.start(
                    taker.take(
                            aboutToSnapshot(source),
                            new SnapshotTaker.Request(name, SnapshotInfo.Kind.DIFF, SnapshotInfo.Origin.SYSTEM)),
                    spec.inheriting(source.term()));
        }
    }

    @Override
    public PageServers.Hold serve(String name, ServeOptions options, long pid) {
        Manifest manifest = store.get(name);
        if (!manifest.hasMemory()) {
            throw RametException.unsupported("the snapshot " + name + " holds only a disk, and so no pages to serve");
        }
        Engine engine = new Engine(new Compatibility(backends).hypervisorFor(manifest), manifest.accelerator());
        MemorySource mode = backends.memoryFor(
                engine, manifest.resolved().machine().memory(), options.shared() ? "shared" : "lazy");
        PageServers servers = pageServers;
        if (servers == null || !MemoryBacking.Served.class.isAssignableFrom(mode.backing())) {
            throw RametException.unsupported(engine.hypervisor().name()
                    + " serves its own pages, or no page server runs; see \"ramet plugins\"");
        }
        return store.use(manifest, folder -> servers.hold(files.memory(manifest, folder), options, pid));
    }

    @Override
    public List<PageServerInfo> servers() {
        return Optional.ofNullable(pageServers).map(PageServers::list).orElse(List.of());
    }

    @Override
    public void exportTo(String name, Path file, ExportOptions options, Caller caller) {
        Manifest manifest = store.get(name);
        manifest.requireWorkload();
        transfers.exportTo(
                manifest,
                new ExportScrubber(files, sealedClones)::scrub,
                caller.directory().resolve(file),
                options,
                caller);
    }

    @Override
    public SnapshotInfo importFrom(Path file, @Nullable String tag, ImportOptions options, Caller caller) {
        return transfers
                .importFrom(caller.directory().resolve(file), file.toString(), tag, options, caller)
                .info();
    }

    @Override
    public void importMember(Path archive, String tag, Caller caller) {
        transfers.unpack(archive, tag, tag, caller.progress());
    }

    @Override
    public void push(String name, String reference, ExportOptions options, Caller caller) {
        ArtifactRegistry target = Artifacts.require(registry);
        try (Undo cleanUp = new Undo()) {
            Path file = store.newDraft(cleanUp).resolve("archive");
            exportTo(name, file, options, caller);
            target.push(file, SnapshotArchive.MEDIA_TYPE, reference, caller);
        } catch (IOException e) {
            throw RametException.cannot("push " + name, e);
        }
    }

    @Override
    public SnapshotInfo pull(String reference, @Nullable String tag, ImportOptions options, Caller caller) {
        Optional.ofNullable(tag).ifPresent(store::requireFree);
        try (Undo cleanUp = new Undo()) {
            Path file = Artifacts.require(registry)
                    .pull(reference, SnapshotArchive.MEDIA_TYPE, store.newDraft(cleanUp), caller);
            return transfers.importFrom(file, reference, tag, options, caller).info();
        } catch (IOException e) {
            throw RametException.cannot("pull " + reference, e);
        }
    }

    private void dropIfUnused(String name) {
        try {
            Manifest manifest = store.get(name);
            if (manifest.origin() == SnapshotInfo.Origin.SYSTEM
                    && manifest.cacheKey() == null
                    && clonesOf(manifest).isEmpty()) {
                store.remove(name);
            }
        } catch (RametException e) {
            LOG.log(Level.DEBUG, "it is already gone", e);
        }
    }

    private List<String> clonesOf(Manifest manifest) {
        VmRecord.Origin origin = Cloner.origin(manifest);
        return vms.all().stream()
                .map(ManagedVm::record)
                .filter(vm -> origin.equals(vm.origin()))
                .map(VmRecord::name)
                .toList();
    }

    private ManagedVm aboutToSnapshot(Vm vm) {
        ManagedVm source = vms.get(vm.info().id());
        layers.postpone(source);
        return source;
    }

    private static String generatedName(Vm source) {
        return Names.generate(source.info().name(), Names.newId());
    }
}
