package dev.ramet.volume.fuse.internal.view;

import static java.util.Objects.requireNonNull;

import dev.ramet.linux.FileHandle;
import dev.ramet.linux.FileStatus;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SystemError;
import dev.ramet.support.RawText;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The private, writable file system of a clone, or of the members of a group's copy. What is written to a file goes to the same
 * offset in a sparse data file, and that stretch is cut out of the file's extents in the tree; nothing is ever copied.
 * Its handles lock it for each call.
 */
public final class View implements AutoCloseable {
    private static final Logger LOG = System.getLogger(View.class.getName());

    /**
     * A change, in the terms of inotify.
     *
     * @param file null for a name that has come or gone
     * @param folder with the name, where the file was found; it may have been moved since
     */
    public record Event(@Nullable FileStatus file, FileStatus folder, String name, int kinds) {}

    /** One share's use of a view. It hears of what the others do, while the view is locked. */
    public interface User {
        void tell(Event event);
    }

    final Inodes inodes;
    final Packs packs;
    final OpenFile folder;
    private final Undo resources;
    private final EditLog log;
    private final Map<Long, Opening> openings = new HashMap<>();
    private final Map<User, String> users = new HashMap<>();
    private final Set<String> awaited = new HashSet<>();
    private final Instant opened = Instant.now();
    /** Files whose extents have been cut since the last sync. The log must not reach the disk before their data. */
    private final Set<Long> unsynced = new HashSet<>();

    private boolean logUnsynced = true;
    private boolean folderUnsynced = true;
    private Instant latest = Instant.EPOCH;

    public View(Path path) throws IOException {
        try (Undo undo = new Undo()) {
            folder = OpenFile.open(path, OpenFile.READ);
            undo.add(folder);
            Tree tree = new Tree(path);
            undo.add(tree);
            packs = new Packs(path);
            undo.add(packs);
            inodes = new Inodes(tree, packs);
            log = new EditLog(folder, inodes);
            undo.add(log);
            inodes.changed().forEach(inode -> dropIfNameless(inode.metadata.id()));
            Listing top = inodes.get(Tree.TOP).names;
            top.from(0).stream()
                    .map(Listing.Child::name)
                    .filter(key -> top.get(Tree.orphansOf(key)).isPresent())
                    .forEach(awaited::add);
            resources = undo.handOver();
        }
    }

    public synchronized void join(User user, String key) {
        users.put(user, key);
        awaited.remove(key);
    }

    /** Returns whether others still use it. */
    public synchronized boolean leave(User user) {
        users.remove(user);
        return !users.isEmpty();
    }

    /** Whether a share may still come to take its locks again. */
    public synchronized boolean awaitsLockHolders() {
        return !awaited.isEmpty() && Instant.now().isBefore(opened.plus(Timeouts.seconds(10)));
    }

    /** The folder of the user's share, or that in which its single file is. */
    public synchronized FileHandle folderOf(User user) throws SystemError {
        return belowTop(user, requireNonNull(users.get(user)));
    }

    public synchronized FileHandle orphansOf(User user) throws SystemError {
        return belowTop(user, Tree.orphansOf(requireNonNull(users.get(user))));
    }

    /** Empty if the share is a folder. */
    public synchronized Optional<String> singleFileOf(User user) throws SystemError {
        return Optional.ofNullable(inodes.get(Tree.TOP).attributes.get(users.get(user)))
                .map(name -> RawText.decode(ByteBuffer.wrap(name)));
    }

    @Override
    public synchronized void close() {
        openings.values().forEach(opening -> Optional.ofNullable(opening.data).ifPresent(OpenFile::close));
        resources.close();
    }

    /** No two have the same time, so a file's times tell whether it has changed. */
    Edit edit() {
        Instant now = Instant.now();
        latest = now.isAfter(latest) ? now : latest.plusNanos(1);
        return new Edit(new FileStatus.Time(latest.getEpochSecond(), latest.getNano()));
    }

    void commit(Edit edit) throws SystemError {
        commit(edit, true);
    }

    /** An edit that only moves times need not be on disk for {@code fdatasync}. */
    void commit(Edit edit, boolean matters) throws SystemError {
        byte[] bytes = edit.toBytes();
        log.append(bytes);
        Edit.apply(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN), inodes);
        logUnsynced |= matters;
        if (log.isLong()) {
            compact();
        }
    }

    void tellOthers(User origin, long file, long parent, String name, int kinds) {
        if (users.size() < 2) {
            return;
        }
        try {
            Event event = new Event(
                    file == 0 ? null : inodes.get(file).metadata.status(),
                    inodes.get(parent).metadata.status(),
                    name,
                    kinds);
            users.keySet().stream().filter(user -> !user.equals(origin)).forEach(user -> user.tell(event));
        } catch (SystemError e) {
            // The folder in which it was found has gone.
            if (parent != Tree.TOP) {
                tellOthers(origin, file, Tree.TOP, name, kinds);
            }
        }
    }

    Opening open(long id) {
        Opening opening = openings.computeIfAbsent(id, _ -> new Opening());
        opening.handles++;
        return opening;
    }

    void release(long id, Opening opening) {
        if (--opening.handles == 0) {
            openings.remove(id);
            Optional.ofNullable(opening.data).ifPresent(OpenFile::close);
            dropIfNameless(id);
        }
    }

    void dropIfNameless(long id) {
        try {
            Inode inode = inodes.get(id);
            if (inode.metadata.links <= 0 && !openings.containsKey(id) && !isShared(id)) {
                Edit edit = edit();
                edit.drop(inode);
                unsynced.remove(id);
                commit(edit, false);
                if (inode.metadata.is(Metadata.HAS_DATA)) {
                    folder.remove(dataName(id), false);
                }
            }
        } catch (SystemError e) {
            LOG.log(Level.DEBUG, "a deleted file stays until its view is opened again", e);
        }
    }

    /** A file that an edit which was lost has left under that name is emptied. */
    OpenFile openData(Metadata file) throws SystemError {
        folderUnsynced |= !file.is(Metadata.HAS_DATA);
        int flags = OpenFile.READ_WRITE | OpenFile.CREATE | (file.is(Metadata.HAS_DATA) ? 0 : OpenFile.TRUNCATE);
        return folder.below(dataName(file.id()), flags, 0600);
    }

    void noteCut(long id) {
        unsynced.add(id);
    }

    void sync(boolean timesToo) throws SystemError {
        if (logUnsynced || timesToo) {
            syncCutFiles();
            log.sync();
            logUnsynced = false;
        }
        if (folderUnsynced) {
            folder.sync(false);
            folderUnsynced = false;
        }
    }

    /** A share's folder can be deleted through a share around it. Dropping it would bring back the tree's. */
    private boolean isShared(long id) throws SystemError {
        return inodes.get(Tree.TOP).names.from(0).stream().anyMatch(child -> child.id() == id);
    }

    private void syncCutFiles() throws SystemError {
        for (long id : unsynced) {
            try (OpenFile data = folder.below(dataName(id), OpenFile.READ, 0)) {
                data.sync(true);
            }
        }
        unsynced.clear();
    }

    private void compact() {
        Edit all = edit();
        inodes.changed().forEach(all::put);
        try {
            syncCutFiles();
            log.rewrite(all.toBytes());
        } catch (IOException e) {
            LOG.log(Level.WARNING, "cannot shorten the log of a clone's folders: " + e.getMessage());
        }
    }

    private FileHandle belowTop(User user, String name) throws SystemError {
        try (ViewFile top = new ViewFile(this, user, Tree.TOP, Tree.TOP, "", OpenFile.PATH)) {
            return top.below(name, OpenFile.PATH, 0);
        }
    }

    private static String dataName(long id) {
        return "data-" + HexFormat.of().toHexDigits(id);
    }
}
