package dev.ramet.core.internal.snapshot;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.vm.Term;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.launch.Recipe;
import dev.ramet.core.internal.launch.StartCache;
import dev.ramet.core.internal.launch.Suspension;
import dev.ramet.core.internal.model.ImageFiles;
import dev.ramet.core.internal.volume.Shares;
import dev.ramet.support.Cancellation;
import dev.ramet.support.Changes;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** The start cache. Its entries are system snapshots, and the time of an entry's folder is that of its last use. */
@Component
public final class SnapshotCache implements StartCache {
    private static final Logger LOG = System.getLogger(SnapshotCache.class.getName());

    private final SnapshotStore store;
    private final Backends backends;
    private final SnapshotTaker taker;
    private final SnapshotFiles files;
    private final Set<String> building = new HashSet<>();

    /** Of what did not fit, so that no guest is booted for an entry that would be evicted at once. */
    private final Map<String, Long> sizes = new ConcurrentHashMap<>();

    private final Changes changes = new Changes(this);

    @Activate
    public SnapshotCache(@Reference SnapshotStore store, @Reference Backends backends, @Reference Shares shares) {
        this.store = store;
        this.backends = backends;
        taker = new SnapshotTaker(store, backends, shares);
        files = new SnapshotFiles(store, backends);
    }

    @Override
    public Optional<Entry> find(String key) {
        String name = nameOf(key);
        if (!store.exists(name)) {
            return Optional.empty();
        }
        try {
            Manifest manifest = store.get(name);
            if (!key.equals(manifest.cacheKey())) {
                return Optional.empty();
            }
            Hypervisor hypervisor = new Compatibility(backends).hypervisorFor(manifest);
            // The image is the store's own file, and may be large.
            store.verify(manifest, file -> !ImageFiles.includes(file), store.digests::ofUnchanging);
            store.use(manifest, folder -> Files.setLastModifiedTime(folder, FileTime.from(Instant.now())));
            return Optional.of(entry(manifest, hypervisor));
        } catch (RametException e) {
            Cancellation.rethrowIfCancelled(e);
            LOG.log(Level.WARNING, "rebuilding " + name + ": " + e.getMessage());
            remove(name);
            return Optional.empty();
        }
    }

    @Override
    public synchronized Optional<Claim> claim(String key) {
        if (sizes.getOrDefault(key, 0L) > room() || !building.add(key)) {
            return Optional.empty();
        }
        AtomicBoolean open = new AtomicBoolean(true);
        return Optional.of(new Claim() {
            @Override
            public void store(Suspension source) {
                add(key, source);
            }

            @Override
            public void close() {
                if (open.getAndSet(false)) {
                    built(key);
                }
            }
        });
    }

    @Override
    public synchronized void awaitBuilder(String key) {
        changes.await(() -> !building.contains(key));
    }

    private synchronized void built(String key) {
        building.remove(key);
        changes.announce();
    }

    private Entry entry(Manifest manifest, Hypervisor hypervisor) {
        return new Entry() {
            @Override
            public String name() {
                return manifest.name();
            }

            @Override
            public Recipe.Source source() {
                return files.sourceOnHostFolders(manifest, hypervisor);
            }

            @Override
            public void discard() {
                remove(manifest.name());
            }
        };
    }

    private void add(String key, Suspension source) {
        try {
            if (store.exists(nameOf(key)) && !key.equals(store.get(nameOf(key)).cacheKey())) {
                // It is of the same run with other content in its mounts.
                remove(nameOf(key));
            }
            if (!store.exists(nameOf(key))) {
                Manifest stored = taker.take(
                        source,
                        new SnapshotTaker.Request(
                                nameOf(key),
                                SnapshotInfo.Kind.FULL,
                                SnapshotInfo.Origin.SYSTEM,
                                key,
                                false,
                                Term.UNLIMITED));
                if (stored.diskBytes() > room()) {
                    sizes.put(key, stored.diskBytes());
                }
                evict();
            }
        } catch (RametException e) {
            Cancellation.rethrowIfCancelled(e);
            LOG.log(Level.WARNING, "not caching the start of " + source.record().name() + ": " + e.getMessage());
        }
    }

    /** VMs that were started from an entry keep their links to its files. */
    private void evict() {
        Map<Manifest, Long> used = store.list().stream()
                .filter(manifest -> manifest.cacheKey() != null)
                .collect(Collectors.toMap(Function.identity(), store::lastModified));
        long room = room();
        for (Manifest manifest : used.keySet().stream()
                .sorted(Comparator.<Manifest, Long>comparing(used::get).reversed())
                .toList()) {
            room -= manifest.diskBytes();
            if (room < 0) {
                remove(manifest.name());
            }
        }
    }

    private long room() {
        return (long) backends.settings().cache_mib() << 20;
    }

    private void remove(String name) {
        try {
            store.remove(name);
        } catch (RametException e) {
            LOG.log(Level.DEBUG, "it is already gone", e);
        }
    }

    private static String nameOf(String key) {
        return "cache-" + key.substring(0, 24);
    }
}
