package dev.ramet.pages.internal;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.memory.CloneMemory;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.memory.PageServerInfo;
import dev.ramet.api.memory.PageServers;
import dev.ramet.api.memory.ServeOptions;
import dev.ramet.api.memory.SnapshotMemory;
import dev.ramet.linux.FaultQueue;
import dev.ramet.support.Folders;
import dev.ramet.support.StoredFormat;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Serves every clone that needs it. It keeps a list of them on disk, and takes them up again when it starts. */
@Component(service = PageServers.class, immediate = true)
public final class PageServer implements PageServers {
    private static final Logger LOG = System.getLogger(PageServer.class.getName());
    private static final StoredFormat<Served> FORMAT = StoredFormat.first("page server's record", Served.class);

    /** How long a snapshot's state outlasts its last user: the next clone often comes at once. */
    private static final Duration LINGER = Timeouts.seconds(10);

    /** Below {@code file}. Among equals the first to register ranks highest. */
    private static final int RANKING = -1;

    record Served(CloneMemory memory, Mode mode) {}

    private final Path records;
    private final Map<Path, CloneSession> sessions = new ConcurrentHashMap<>();
    private final Map<String, ServedSnapshot> snapshots = new LinkedHashMap<>();
    private final ScheduledExecutorService sweeper = Executors.newSingleThreadScheduledExecutor(
            Thread.ofVirtual().name("page server sweeper").factory());
    private final List<ServiceRegistration<MemorySource>> modes;
    private volatile boolean leaving;

    @Activate
    public PageServer(BundleContext context, @Reference Home home) throws IOException {
        this(home.state());
        for (Mode mode : Mode.values()) {
            modes.add(context.registerService(
                    MemorySource.class,
                    new ModeSource(mode, this),
                    FrameworkUtil.asDictionary(Map.of(Constants.SERVICE_RANKING, RANKING))));
        }
    }

    PageServer(Path home) throws IOException {
        modes = new ArrayList<>();
        records = Files.createDirectories(home.resolve("page-server"));
        for (Path file : Folders.list(records)) {
            if (String.valueOf(file.getFileName()).startsWith(".")) {
                Files.delete(file);
                continue;
            }
            try {
                attach(FORMAT.read(file));
            } catch (IOException ended) {
                Files.delete(file);
            } catch (RametException e) {
                LOG.log(Level.ERROR, "passing over " + file + ": " + e.getMessage());
            }
        }
    }

    /** The clones stay as they are, and wait for the next server. */
    @Deactivate
    void leave() {
        modes.forEach(ServiceRegistration::unregister);
        synchronized (this) {
            leaving = true;
        }
        List<CloneSession> running = List.copyOf(sessions.values());
        running.forEach(CloneSession::stop);
        running.forEach(CloneSession::awaitEnd);
        synchronized (this) {
            sweeper.shutdownNow();
            snapshots.values().forEach(ServedSnapshot::close);
            snapshots.clear();
        }
    }

    void serve(CloneMemory clone, Mode mode) {
        try (Undo undo = new Undo()) {
            RemovalJournal.create(clone);
            Served served = new Served(clone, mode);
            undo.add(() -> Files.deleteIfExists(recordOf(clone)));
            FORMAT.writeVolatile(recordOf(clone), served);
            attach(served);
            undo.keep();
        } catch (IOException e) {
            throw RametException.cannot("serve the clone's memory", e);
        }
    }

    Optional<CloneSession> session(Path folder) {
        return Optional.ofNullable(sessions.get(folder));
    }

    Path sharedCopy(SnapshotMemory memory) {
        ServedSnapshot snapshot = acquire(memory);
        try {
            return snapshot.sharedCopy(memory);
        } finally {
            release(snapshot);
        }
    }

    @Override
    public Hold hold(SnapshotMemory memory, ServeOptions options, long pid) {
        ServedSnapshot snapshot = acquire(memory);
        try (Undo undo = new Undo()) {
            undo.add(() -> release(snapshot));
            snapshot.keep(options, pid);
            undo.add(snapshot::letGo);
            snapshot.warmUp(memory);
            undo.keep();
        }
        AtomicBoolean open = new AtomicBoolean(true);
        return new Hold() {
            @Override
            public boolean isKept() {
                return open.get() && !leaving;
            }

            @Override
            public void close() {
                if (open.getAndSet(false)) {
                    snapshot.letGo();
                    release(snapshot);
                }
            }
        };
    }

    @Override
    public synchronized List<PageServerInfo> list() {
        return snapshots.values().stream()
                .filter(snapshot -> snapshot.users > 0)
                .map(ServedSnapshot::info)
                .toList();
    }

    private void attach(Served served) throws IOException {
        CloneMemory clone = served.memory();
        FaultQueue queue = new FaultQueue(clone.folder().resolve(CloneMemory.HANDSHAKE_SOCKET));
        try (Undo undo = new Undo()) {
            undo.add(queue);
            ServedSnapshot snapshot = acquire(clone.snapshot());
            undo.add(() -> release(snapshot));
            CloneSession session =
                    new CloneSession(clone, served.mode(), snapshot, queue, ended -> ended(clone, ended, snapshot));
            synchronized (this) {
                requireStaying();
                sessions.put(clone.folder(), session);
                session.start();
            }
            undo.keep();
        }
    }

    private void ended(CloneMemory clone, CloneSession session, ServedSnapshot snapshot) {
        try {
            if (sessions.remove(clone.folder(), session) && !leaving) {
                Files.deleteIfExists(recordOf(clone));
            }
        } catch (IOException e) {
            LOG.log(Level.WARNING, "the next start will delete it", e);
        }
        release(snapshot);
    }

    private synchronized ServedSnapshot acquire(SnapshotMemory memory) {
        requireStaying();
        ServedSnapshot snapshot = snapshots.computeIfAbsent(memory.id(), _ -> new ServedSnapshot(memory));
        snapshot.users++;
        return snapshot;
    }

    private synchronized void release(ServedSnapshot snapshot) {
        long use = ++snapshot.finishedUses;
        if (--snapshot.users == 0 && !leaving) {
            var _ = sweeper.schedule(() -> sweep(snapshot, use), LINGER.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    private synchronized void sweep(ServedSnapshot snapshot, long lastUse) {
        if (snapshot.users == 0
                && snapshot.finishedUses == lastUse
                && snapshots.values().remove(snapshot)) {
            snapshot.close();
        }
    }

    private void requireStaying() {
        if (leaving) {
            throw RametException.unavailable("the page server's bundle is stopping; try again");
        }
    }

    private Path recordOf(CloneMemory clone) {
        return records.resolve(clone.folder().getFileName() + ".json");
    }
}
