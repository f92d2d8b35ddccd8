package dev.ramet.core.internal.snapshot;

import dev.ramet.api.RametException;
import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.snapshot.PoolInfo;
import dev.ramet.api.snapshot.PoolSpec;
import dev.ramet.api.snapshot.Pools;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.launch.MemoryReserve;
import dev.ramet.core.internal.launch.Recipe;
import dev.ramet.core.internal.launch.SpareMaker;
import dev.ramet.core.internal.launch.SpareStock;
import dev.ramet.core.internal.launch.SpareVm;
import dev.ramet.core.internal.lifecycle.VmRegistry;
import dev.ramet.core.internal.spare.Order;
import dev.ramet.core.internal.spare.Spares;
import dev.ramet.support.Mutex;
import dev.ramet.support.StoredFormat;
import dev.ramet.support.Undo;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** What is made ahead for the clones of snapshots: the pools that users set, and otherwise one waiting VMM. */
@Component(
        service = {Pools.class, ClonePools.class},
        immediate = true)
public final class ClonePools implements Pools {
    private static final Logger LOG = System.getLogger(ClonePools.class.getName());
    private static final StoredFormat<PoolSpec> FORMAT = StoredFormat.first("pool's record", PoolSpec.class);
    private static final String FILE = "pool.json";

    /** A VMM that has loaded nothing, with its helpers. */
    private static final int VMM_MIB = 64;

    private record PoolKey(String snapshotId) {}

    private record VmmKey(String snapshotId, String memoryMode, Egress egress, List<PublishedPort> ports) {
        VmmKey(Manifest manifest, Recipe recipe, List<PublishedPort> ports) {
            this(
                    manifest.id(),
                    recipe.memory().name(),
                    recipe.resolved().network().egress(),
                    ports);
        }
    }

    private final SnapshotStore store;
    private final SnapshotFiles files;
    private final Spares<SpareVm> spares;
    private final SpareMaker maker;
    private final MemoryReserve reserve;
    private final Mutex setting = new Mutex();

    @Activate
    public ClonePools(
            @Reference SnapshotStore store,
            @Reference SpareStock stock,
            @Reference SpareMaker maker,
            @Reference MemoryReserve reserve,
            // Adoption sweeps up every folder without a record, and so must come before the first spare.
            @Reference VmRegistry adopted,
            @Reference Backends backends) {
        this.store = store;
        this.maker = maker;
        this.reserve = reserve;
        files = new SnapshotFiles(store, backends);
        spares = stock.spares();
        store.onRemoval(name -> spares.drop(order -> order.label().snapshot().equals(name)));
        store.list().forEach(this::revertToStored);
    }

    @Override
    public void set(String snapshot, PoolSpec spec) {
        if (spec.count() < 0 || spec.count() > Cloner.MAX_COUNT) {
            throw RametException.invalid("a pool holds from 0 to " + Cloner.MAX_COUNT + " clones");
        }
        Manifest manifest = store.get(snapshot);
        setting.run(() -> {
            try (Undo undo = new Undo()) {
                undo.add(() -> revertToStored(manifest));
                if (spec.count() == 0) {
                    store.use(manifest, _ -> Files.deleteIfExists(recordOf(manifest)));
                    drop(manifest);
                } else {
                    fill(manifest, spec);
                }
                undo.keep();
            }
        });
    }

    @Override
    public List<PoolInfo> list() {
        return spares.list();
    }

    @Override
    public void prune() {
        spares.dropAutomatic();
    }

    boolean has(Manifest manifest) {
        return spares.labelOf(new PoolKey(manifest.id())).isPresent();
    }

    /** A request that names no memory mode gets the pool's. */
    Optional<SpareVm> take(Manifest manifest, Recipe recipe, String askedMode, List<PublishedPort> ports) {
        if (!reserve.isKept()) {
            return Optional.empty();
        }
        PoolKey pool = new PoolKey(manifest.id());
        return spares.labelOf(pool)
                .filter(label -> askedMode.equals(VmSpec.Backends.AUTO)
                        || askedMode.equals(label.memoryMode())
                        || (label.memoryMode().equals(VmSpec.Backends.AUTO)
                                && askedMode.equals(files.recipe(manifest, VmSpec.Backends.AUTO, VmSpec.Backends.AUTO)
                                        .memory()
                                        .name())))
                .filter(_ -> ports.equals(manifest.ports()) && keepsEgress(manifest, recipe))
                .flatMap(_ -> takeCurrent(pool))
                .or(() -> takeCurrent(new VmmKey(manifest, recipe, ports)));
    }

    /** A clone like this is likely to be asked for. */
    void expectClone(Manifest manifest, Recipe recipe, List<PublishedPort> ports) {
        // A shared copy is kept only while a clone is served from it.
        if ((has(manifest) && keepsEgress(manifest, recipe))
                || !SpareMaker.mayMakeUnasked(manifest.resolved(), ports)
                || recipe.memory().backing() == MemoryBacking.SharedCopy.class) {
            return;
        }
        String mode = recipe.memory().name();
        spares.offer(new Order<>(
                new VmmKey(manifest, recipe, ports),
                label(PoolInfo.Kind.VMM, manifest, mode, List.of()),
                1,
                VMM_MIB,
                lowPriority -> maker.waitingVmm(recipe, ports, lowPriority)));
    }

    /** The routers of a pool enforce the snapshot's policy. */
    private static boolean keepsEgress(Manifest manifest, Recipe recipe) {
        return recipe.resolved()
                .network()
                .egress()
                .equals(manifest.resolved().network().egress());
    }

    /** Those that share a folder which has been replaced are ended, and so made anew. */
    private Optional<SpareVm> takeCurrent(Object key) {
        Optional<SpareVm> spare = spares.take(key);
        while (spare.isPresent() && !spare.get().isCurrent()) {
            spare.get().discard();
            spare = spares.take(key);
        }
        return spare;
    }

    private void fill(Manifest manifest, PoolSpec spec) {
        manifest.requireWorkload();
        manifest.requireNothingParked();
        if (!manifest.hasMemory()) {
            throw RametException.unsupported(
                    "the snapshot " + manifest.name() + " holds only a disk, so its clones cannot be kept warm");
        }
        // What a clone would be refused for is found before anything is made.
        files.recipe(manifest, VmSpec.Backends.AUTO, spec.memoryMode());
        spares.drop(
                order -> order.key() instanceof VmmKey vmm && vmm.snapshotId().equals(manifest.id()));
        spares.keep(order(manifest, spec));
        spares.awaitFull(new PoolKey(manifest.id()));
        store.use(manifest, _ -> {
            FORMAT.write(recordOf(manifest), spec);
            return true;
        });
    }

    private void revertToStored(Manifest manifest) {
        try {
            if (Files.exists(recordOf(manifest))) {
                spares.keep(order(manifest, FORMAT.read(recordOf(manifest))));
                return;
            }
        } catch (RametException e) {
            LOG.log(Level.ERROR, "passing over the pool of " + manifest.name() + ": " + e.getMessage());
        }
        drop(manifest);
    }

    private void drop(Manifest manifest) {
        spares.drop(order -> order.key().equals(new PoolKey(manifest.id())));
    }

    /** The plug-ins are looked up for each clone, since a pool outlasts them. */
    private Order<SpareVm> order(Manifest manifest, PoolSpec spec) {
        return new Order<>(
                new PoolKey(manifest.id()),
                label(PoolInfo.Kind.USER, manifest, spec.memoryMode(), spec.warmCommand()),
                spec.count(),
                manifest.resolved().machine().memoryMib(),
                lowPriority -> maker.warmClone(
                        files.recipe(manifest, VmSpec.Backends.AUTO, spec.memoryMode()),
                        manifest.ports(),
                        spec.warmCommand(),
                        lowPriority));
    }

    private static Order.Label label(
            PoolInfo.Kind kind, Manifest manifest, String memoryMode, List<String> warmCommand) {
        return new Order.Label(kind, manifest.name(), manifest.resolved().spec().image(), memoryMode, warmCommand);
    }

    /** Among the snapshot's notes, so that it goes when the snapshot does. */
    private Path recordOf(Manifest manifest) {
        return store.notesOf(manifest).resolve(FILE);
    }
}
