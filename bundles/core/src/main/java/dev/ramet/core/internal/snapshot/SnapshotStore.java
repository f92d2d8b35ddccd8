package dev.ramet.core.internal.snapshot;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.core.internal.folder.SharedCopies;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.model.Names;
import dev.ramet.support.Folders;
import dev.ramet.support.PassedOver;
import dev.ramet.support.Undo;
import dev.ramet.support.service.SharedSnapshots;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** The folder of snapshots. One appears, and disappears, by a single rename. */
@Component(service = {SnapshotStore.class, SharedSnapshots.class})
public final class SnapshotStore implements SharedSnapshots {

    private static final String NOTES = ".notes";
    private static final String DRAFT_PREFIX = ".draft-";

    /** Computes a file's digest. */
    interface Digester {
        String of(Path file) throws IOException;
    }

    /** Work with a snapshot's files. */
    interface Use<T> {
        T with(Path folder) throws IOException;
    }

    final FileDigests digests = new FileDigests();

    private final Path root;
    private final Map<String, Manifest> manifests = new ConcurrentHashMap<>();
    private final ReadWriteLock names = new ReentrantReadWriteLock();
    private volatile Consumer<String> removalListener = _ -> {};

    @Activate
    public SnapshotStore(@Reference Home home) throws IOException {
        root = Files.createDirectories(home.state().resolve("snapshots"));
        for (Path folder : Folders.list(root)) {
            if (String.valueOf(folder.getFileName()).startsWith(DRAFT_PREFIX)) {
                Keeper.sweep(folder);
            }
        }
    }

    /** A scratch folder, deleted when {@code cleanUp} closes. */
    Path newDraft(Undo cleanUp) throws IOException {
        Path draft = root.resolve(DRAFT_PREFIX + Names.newId());
        cleanUp.add(() -> Folders.delete(draft));
        return Files.createDirectory(draft);
    }

    @Override
    public boolean exists(String name) {
        return Files.exists(folderOf(name));
    }

    @Override
    public void deposit(String name, Path shared) throws IOException {
        SharedCopies.deposit(use(get(name), folder -> folder), shared);
    }

    @Override
    public void borrow(Path shared) {
        String name = Manifest.FORMAT.read(shared.resolve(Manifest.FILE)).name();
        try (Undo cleanUp = new Undo()) {
            Path draft = newDraft(cleanUp);
            SharedCopies.link(shared, draft);
            Files.createDirectory(draft.resolve(NOTES));
            Files.move(draft, folderOf(name));
        } catch (IOException e) {
            throw RametException.cannot("use the snapshot in " + shared, e);
        }
    }

    /** Nothing in it is part of the snapshot. */
    Path notesOf(Manifest manifest) {
        return folderOf(manifest.name()).resolve(NOTES);
    }

    /** In milliseconds; zero once it has gone. */
    long lastModified(Manifest manifest) {
        return folderOf(manifest.name()).toFile().lastModified();
    }

    void verify(Manifest manifest, Predicate<String> files, Digester digester) {
        Path folder = use(manifest, found -> found);
        try {
            for (Map.Entry<String, String> file : new TreeMap<>(manifest.digests()).entrySet()) {
                if (files.test(file.getKey())
                        && !digester.of(folder.resolve(file.getKey())).equals(file.getValue())) {
                    throw new RametException("the snapshot " + manifest.name() + " is damaged: " + file.getKey()
                            + " differs from its digest");
                }
            }
        } catch (IOException e) {
            throw RametException.cannot("verify the snapshot " + manifest.name(), e);
        }
    }

    /** Reading all of a snapshot would take a clone too long, so only a file that was written after it is checked. */
    void requireUnedited(Manifest manifest, Path folder) throws IOException {
        for (Map.Entry<String, String> expected : manifest.digests().entrySet()) {
            Path file = folder.resolve(expected.getKey());
            if (Files.getLastModifiedTime(file).toInstant().isAfter(manifest.created())
                    && !digests.ofUnchanging(file).equals(expected.getValue())) {
                throw new IOException("it is damaged: " + expected.getKey() + " differs from its digest");
            }
        }
    }

    void requireFree(String name) {
        if (exists(name)) {
            throw RametException.conflict(
                    "the snapshot " + name + " exists; choose another tag, or \"ramet snapshot rm " + name + "\"");
        }
    }

    void publish(Path draft, Manifest manifest) throws IOException {
        Manifest.FORMAT.writeVolatile(draft.resolve(Manifest.FILE), manifest);
        for (Path file : Folders.list(draft)) {
            Folders.forbidWriting(file);
        }
        Files.createDirectory(draft.resolve(NOTES));
        try {
            // A rename cannot replace a folder that holds files, so of two racing snapshots one fails.
            Folders.publish(draft, folderOf(manifest.name()));
        } catch (IOException e) {
            requireFree(manifest.name());
            throw e;
        }
    }

    Manifest get(String name) {
        return holding(
                names.readLock(),
                () -> manifests.computeIfAbsent(name, _ -> {
                    requireExisting(name);
                    Manifest read = Manifest.FORMAT.read(folderOf(name).resolve(Manifest.FILE));
                    if (!read.name().equals(name)) {
                        throw new RametException("the folder " + folderOf(name) + " holds the snapshot " + read.name()
                                + "; give it that name again");
                    }
                    return read;
                }));
    }

    /** False once it has been removed, even if a later snapshot has its name. */
    boolean holds(Manifest manifest) {
        try {
            return get(manifest.name()).id().equals(manifest.id());
        } catch (RametException gone) {
            return false;
        }
    }

    List<Manifest> list() {
        List<Manifest> found = new ArrayList<>();
        try {
            for (Path folder : Folders.list(root)) {
                String name = String.valueOf(folder.getFileName());
                if (!name.startsWith(DRAFT_PREFIX)) {
                    PassedOver.read(folder, "run \"ramet snapshot rm -f " + name + "\"", () -> get(name))
                            .ifPresent(found::add);
                }
            }
        } catch (IOException e) {
            throw RametException.cannot("list the snapshots", e);
        }
        found.sort(Comparator.comparing(Manifest::created));
        return found;
    }

    /** The snapshot is neither removed nor replaced meanwhile. */
    <T> T use(Manifest manifest, Use<T> use) {
        return holding(names.readLock(), () -> {
            if (!get(manifest.name()).id().equals(manifest.id())) {
                throw RametException.conflict("the snapshot " + manifest.name() + " was replaced meanwhile");
            }
            try {
                return use.with(folderOf(manifest.name()));
            } catch (IOException e) {
                throw RametException.cannot("use the snapshot " + manifest.name(), e);
            }
        });
    }

    /** Works on a snapshot whose manifest is damaged too. */
    void remove(String name) {
        try (Undo cleanUp = new Undo()) {
            Path trash = root.resolve(DRAFT_PREFIX + Names.newId());
            cleanUp.add(() -> Folders.delete(trash));
            holding(names.writeLock(), () -> {
                requireExisting(name);
                manifests.remove(name);
                try {
                    return Files.move(folderOf(name), trash, StandardCopyOption.ATOMIC_MOVE);
                } catch (IOException e) {
                    throw RametException.cannot("remove the snapshot " + name, e);
                }
            });
            removalListener.accept(name);
        }
    }

    void onRemoval(Consumer<String> listener) {
        removalListener = listener;
    }

    private void requireExisting(String name) {
        if (!exists(name)) {
            throw RametException.notFound("there is no snapshot " + name + "; \"ramet snapshot ls\" lists them");
        }
    }

    private Path folderOf(String name) {
        return root.resolve(Names.requireValid(name));
    }

    private static <T> T holding(Lock lock, Supplier<T> action) {
        lock.lock();
        try {
            return action.get();
        } finally {
            lock.unlock();
        }
    }
}
