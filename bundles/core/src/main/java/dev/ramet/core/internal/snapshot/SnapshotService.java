package dev.ramet.core.internal.snapshot;

import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.CloneSpec;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.Vm;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.vm.ManagedVm;
import dev.ramet.core.internal.vm.Names;
import dev.ramet.core.internal.vm.VmRecord;
import dev.ramet.core.internal.vm.VmRegistry;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Snapshots and clones, as front ends see them. */
@Component(immediate = true)
public final class SnapshotService implements Snapshots {
    private static final Logger LOG = System.getLogger(SnapshotService.class.getName());

    private final SnapshotStore store;
    private final VmRegistry vms;
    private final SnapshotTaker taker;
    private final Cloner cloner;

    @Activate
    public SnapshotService(@Reference SnapshotStore store, @Reference VmRegistry vms, @Reference Backends backends) {
        this.store = store;
        this.vms = vms;
        taker = new SnapshotTaker(store, backends);
        cloner = new Cloner(store, vms, backends);
        vms.onRemoval(vm -> Optional.ofNullable(vm.origin()).ifPresent(origin -> dropIfUnused(origin.snapshot())));
        store.list().forEach(manifest -> dropIfUnused(manifest.name()));
    }

    @Override
    public SnapshotInfo create(Vm source, @Nullable String tag) {
        return taker.take(managed(source), tag == null ? generatedName(source) : tag, SnapshotInfo.Origin.USER)
                .info();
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
    public SnapshotInfo get(String name) {
        return store.get(name).info();
    }

    @Override
    public void verify(String name) {
        Manifest manifest = store.get(name);
        Path folder = store.use(manifest, found -> found);
        try {
            for (Map.Entry<String, String> file : new TreeMap<>(manifest.digests()).entrySet()) {
                if (!FileDigests.of(folder.resolve(file.getKey())).equals(file.getValue())) {
                    throw new RametException(
                            "the snapshot " + name + " is damaged: " + file.getKey() + " differs from its digest");
                }
            }
        } catch (IOException e) {
            throw RametException.cannot("verify the snapshot " + name, e);
        }
    }

    @Override
    public void remove(String name, boolean force) {
        List<String> clones = force ? List.of() : clonesOf(store.get(name));
        if (!clones.isEmpty()) {
            throw new RametException(
                    "the snapshot %s has clones (%s); remove them first, or use -f, which leaves them running"
                            .formatted(name, String.join(", ", clones)));
        }
        store.remove(name);
    }

    @Override
    public List<Vm> clone(String name, CloneSpec spec) {
        cloner.validate(spec);
        return cloner.start(store.get(name), spec);
    }

    @Override
    public List<Vm> fork(Vm source, CloneSpec spec) {
        cloner.validate(spec);
        Manifest manifest = taker.take(managed(source), generatedName(source), SnapshotInfo.Origin.SYSTEM);
        try (Undo afterwards = new Undo()) {
            afterwards.add(() -> dropIfUnused(manifest.name()));
            return cloner.start(manifest, spec);
        }
    }

    private void dropIfUnused(String name) {
        try {
            Manifest manifest = store.get(name);
            if (manifest.origin() == SnapshotInfo.Origin.SYSTEM
                    && clonesOf(manifest).isEmpty()) {
                store.remove(name);
            }
        } catch (RametException e) {
            LOG.log(Level.DEBUG, "it is already gone", e);
        }
    }

    private List<String> clonesOf(Manifest manifest) {
        VmRecord.Origin origin = new VmRecord.Origin(manifest.name(), manifest.id());
        return vms.all().stream()
                .map(ManagedVm::record)
                .filter(vm -> origin.equals(vm.origin()))
                .map(VmRecord::name)
                .toList();
    }

    private ManagedVm managed(Vm vm) {
        return vms.get(vm.info().id());
    }

    private static String generatedName(Vm source) {
        return Names.generate(source.info().name(), Names.newId());
    }
}
