package dev.ramet.core.internal.exact;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Lockstepping;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.core.internal.folder.SharedCopies;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.model.Names;
import dev.ramet.core.internal.snapshot.SnapshotArchive;
import dev.ramet.support.Folders;
import dev.ramet.support.StoredFormat;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The snapshots of exact machines. Each is a folder, which appears by a rename. */
final class ExactStore {
    static final String RECORD_FILE = "machine.json";
    private static final String KEPT_FILE = "kept";
    private static final StoredFormat<Stored> FORMAT =
            new StoredFormat<>("exact snapshot's record", Stored.class, true, List.of());

    /** The time is the guest's. */
    record Stored(String name, String id, Instant created, long nanos, String note, Blueprint blueprint) {
        Stored {
            Stream.of(name, id, created, note, blueprint).forEach(Objects::requireNonNull);
        }
    }

    private final Path root;
    private final Path scratch;

    ExactStore(Path root) {
        this.root = root.resolve("snapshots");
        scratch = root.resolve("scratch");
    }

    /** Ends and deletes all but the snapshots. */
    void sweep() throws IOException {
        for (Path folder : Folders.list(scratch)) {
            Keeper.sweep(folder);
        }
    }

    Path newFolder(Undo undo) throws IOException {
        Path folder = Files.createDirectories(scratch.resolve(Names.shortId(Names.newId())));
        undo.add(() -> Keeper.sweep(folder));
        return folder;
    }

    /** For files that come from elsewhere. The sweep of a machine's folder would act on what they say. */
    Path newDraft(Undo undo) throws IOException {
        return Files.createDirectory(newFolder(undo).resolve("draft"));
    }

    boolean has(String tag) {
        return tag.matches("\\w[\\w.-]*") && Files.isDirectory(root.resolve(tag));
    }

    Stored get(String tag) {
        if (!has(tag)) {
            throw RametException.notFound(
                    "there is no exact snapshot \"" + tag + "\"; \"ramet sim prepare --exact\" makes one");
        }
        return read(root.resolve(tag));
    }

    List<String> tags() throws IOException {
        return Folders.list(root).stream()
                .map(folder -> String.valueOf(folder.getFileName()))
                .sorted()
                .toList();
    }

    Path folderOf(String tag) {
        return root.resolve(Names.requireValid(tag));
    }

    /** Refuses one whose files are not all there. */
    static Stored read(Path folder) {
        Stored stored = FORMAT.read(folder.resolve(RECORD_FILE));
        boolean whole = folder.resolve(Snapshotting.MEMORY_FILE).toFile().length()
                        == (long) stored.blueprint().memoryMib() << 20
                && filesOf(stored.blueprint())
                        .allMatch(name -> folder.resolve(name).toFile().length() > 0);
        if (!whole) {
            throw new RametException("the exact snapshot in " + folder + " is damaged: a file is missing or cut short");
        }
        return stored;
    }

    static Stream<String> filesOf(Blueprint blueprint) {
        return Stream.concat(
                Stream.of(Snapshotting.MEMORY_FILE, Lockstepping.DEVICES_FILE), blueprint.tierFiles().stream());
    }

    synchronized void add(Path draft, Stored stored) throws IOException {
        Path target = folderOf(stored.name());
        if (Files.exists(target)) {
            throw RametException.conflict(
                    "the exact snapshot %1$s exists; choose another tag, or \"ramet snapshot rm %1$s\""
                            .formatted(stored.name()));
        }
        FORMAT.write(draft.resolve(RECORD_FILE), stored);
        for (Path file : Folders.list(draft)) {
            Folders.sync(file);
        }
        Files.createDirectories(root);
        Folders.publish(draft, target);
    }

    /** Adds an exported one, which is kept. A null tag gives the name that it was exported under. */
    Stored importFrom(Path archive, @Nullable String tag, Progress progress) throws IOException {
        try (Undo afterwards = new Undo()) {
            Path draft = newDraft(afterwards);
            SnapshotArchive.read(archive, draft, "Importing", progress);
            Stored sent = read(draft);
            Stored stored = new Stored(
                    tag == null ? sent.name() : tag,
                    sent.id(),
                    sent.created(),
                    sent.nanos(),
                    sent.note(),
                    sent.blueprint());
            keep(draft);
            add(draft, stored);
            return stored;
        }
    }

    /** Adds one whose files stay in a folder that several homes share. */
    synchronized void borrow(Path shared) throws IOException {
        try (Undo cleanUp = new Undo()) {
            Path draft = newDraft(cleanUp);
            SharedCopies.link(shared, draft);
            Files.createDirectories(root);
            Files.move(draft, folderOf(read(shared).name()));
        }
    }

    /** Links its files into a machine's folder. */
    synchronized Stored lend(String tag, Path folder) throws IOException {
        Stored stored = get(tag);
        for (String file : filesOf(stored.blueprint()).toList()) {
            Folders.linkOrCopy(folderOf(tag).resolve(file), folder.resolve(file));
        }
        return stored;
    }

    static void keep(Path folder) throws IOException {
        // A borrowed snapshot has the mark already, as a link that cannot be written.
        if (!Files.exists(folder.resolve(KEPT_FILE))) {
            Files.write(folder.resolve(KEPT_FILE), new byte[0]);
        }
    }

    synchronized void remove(String tag, boolean evenIfKept) throws IOException {
        if (evenIfKept || !Files.exists(folderOf(tag).resolve(KEPT_FILE))) {
            try (Undo afterwards = new Undo()) {
                Files.move(folderOf(tag), newFolder(afterwards).resolve("removed"));
            }
        }
    }
}
