package dev.ramet.volume.fuse.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.linux.FileHandle;
import dev.ramet.linux.FileStatus;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SystemError;
import dev.ramet.support.RawText;
import dev.ramet.support.Struct;
import dev.ramet.volume.fuse.internal.view.Ownership;
import dev.ramet.volume.fuse.internal.view.WriteTrails;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The guest's nodes. Every path is opened from the shared folder down, through no link. */
final class Nodes {
    static final long ROOT = 1;
    private static final int MAX_COUNT = 1_000_000;
    private static final int MAX_NAMES = 16;
    private static final int MAX_DEPTH = 8192;
    /** Of up to four bytes each, and with one more name of 255 bytes, so many stay within PATH_MAX. */
    private static final int PATH_CHARACTERS = 900;

    /** A node's file, open as a path only. */
    record Found(FileHandle file, FileStatus status) implements AutoCloseable {
        static Found of(FileHandle file) throws SystemError {
            try {
                return new Found(file, file.status());
            } catch (SystemError e) {
                file.close();
                throw e;
            }
        }

        @Override
        public void close() {
            file.close();
        }
    }

    /** The root; or for a single file its folder, which the guest has no number for. */
    final Node top;

    final Node root;
    final long device;

    /** Those of a capture that is under way. */
    final AtomicReference<@Nullable WriteTrails> trails = new AtomicReference<>();

    private final FileHandle base;
    private final Journal journal;
    private final Watcher watcher;
    private final Map<Long, Node> byId = new LinkedHashMap<>();
    private final Map<Node.Identity, Node> byIdentity = new HashMap<>();
    private final Set<Node> dirty = new HashSet<>();
    private long lastId = ROOT;

    Nodes(Backing backing, Journal journal) throws SystemError {
        this.journal = journal;
        watcher = backing.watcher();
        base = backing.folder();
        boolean isFolder = backing.singleFile().isEmpty();
        FileStatus status = base.status();
        device = status.device();
        root = new Node(ROOT, isFolder ? FileStatus.FOLDER : FileStatus.REGULAR);
        top = isFolder ? root : new Node(0, FileStatus.FOLDER);
        byId.put(ROOT, root);
        identify(top, base, status);
        if (!isFolder) {
            name(root, new Node.Name(top, backing.singleFile().orElseThrow()));
        }
        load();
    }

    Node get(long id) throws SystemError {
        Node node = byId.get(id);
        if (node == null) {
            throw new SystemError(SystemError.ESTALE);
        }
        return node;
    }

    List<Node> all() {
        return List.copyOf(byId.values());
    }

    Optional<Node> withIdentity(FileStatus status) {
        return Optional.ofNullable(byIdentity.get(Node.Identity.of(status)));
    }

    /** ESTALE has the guest's kernel look the path up afresh. */
    Found find(Node node) throws SystemError {
        if (!node.handles.isEmpty() && node.id != ROOT) {
            return Found.of(node.handles.getFirst().file.reopen(OpenFile.PATH));
        }
        if (node.equals(top)) {
            return Found.of(base.reopen(OpenFile.PATH));
        }
        return findByName(node).orElseThrow(() -> new SystemError(SystemError.ESTALE));
    }

    Optional<Found> findByName(Node node) throws SystemError {
        for (Node.Name name : node.names) {
            Optional<Found> found = findAs(node, name);
            if (found.isPresent()) {
                return found;
            }
        }
        return Optional.empty();
    }

    Found findFolder(Node node) throws SystemError {
        if (node.type != FileStatus.FOLDER) {
            throw new SystemError(SystemError.ENOTDIR);
        }
        return find(node);
    }

    /** Empty if the name now stands for another file, or none. A shared single file is whatever has its name. */
    Optional<Found> findAs(Node node, Node.Name name) throws SystemError {
        Found found;
        try {
            found = Found.of(walk(namesTo(name)));
        } catch (SystemError e) {
            return switch (e.number()) {
                case SystemError.ENOENT, SystemError.ENOTDIR, SystemError.ELOOP, SystemError.ESTALE -> Optional.empty();
                default -> throw e;
            };
        }
        Node.Identity identity = Node.Identity.of(found.status());
        if (!identity.equals(node.identity)
                && identity.type() == node.type
                && (node.identity == null || node.id == ROOT)) {
            identify(node, found.file(), found.status());
        }
        if (identity.equals(node.identity)) {
            return Optional.of(found);
        }
        found.close();
        return Optional.empty();
    }

    /** The guest is about to be told of this file. */
    Node give(Node.Name name, Found found) throws SystemError {
        Node node = withIdentity(found.status()).orElse(null);
        if (node != null && node.id == ROOT) {
            throw new SystemError(SystemError.ELOOP);
        }
        if (node == null) {
            if (byId.size() >= MAX_COUNT) {
                throw new SystemError(SystemError.ENOMEM);
            }
            node = new Node(++lastId, found.status().type());
            node.stamp = found.status().stamp();
            byId.put(node.id, node);
            identify(node, found.file(), found.status());
        }
        node.lookups++;
        dirty.add(node);
        name(node, name);
        return node;
    }

    void name(Node node, Node.Name name) {
        if (node.names.contains(name)) {
            return;
        }
        unname(name);
        if (node.names.size() >= (node.type == FileStatus.FOLDER ? 1 : MAX_NAMES)) {
            unname(node.names.getFirst());
        }
        node.names.add(name);
        name.folder().children.put(name.name(), node);
        dirty.add(node);
    }

    /** Returns the node that had it. */
    Optional<Node> unname(Node.Name name) {
        Optional<Node> had = Optional.ofNullable(name.folder().children.remove(name.name()));
        had.ifPresent(node -> {
            node.names.remove(name);
            dirty.add(node);
        });
        return had;
    }

    /** For a node that a name was deleted from: the next file with its inode number is another. */
    void retireIfGone(Node node) {
        if (node.names.isEmpty() && node.handles.isEmpty()) {
            byIdentity.remove(node.identity, node);
        }
    }

    void identify(Node node, FileHandle file, FileStatus status) {
        byIdentity.remove(node.identity, node);
        node.identity = Node.Identity.of(status);
        byIdentity.putIfAbsent(node.identity, node);
        if (node.type == FileStatus.FOLDER) {
            node.watch = watcher.watch(node, file).orElse(null);
        }
    }

    void stamp(Node node, long stamp) {
        if (node.stamp != stamp) {
            node.stamp = stamp;
            dirty.add(node);
        }
    }

    void changed(Node node) {
        dirty.add(node);
    }

    void forget(long id, long count) {
        Node node = byId.get(id);
        if (node == null || id == ROOT) {
            return;
        }
        node.lookups -= count;
        dirty.add(node);
        if (node.lookups <= 0 && node.handles.isEmpty()) {
            byId.remove(id);
            byIdentity.remove(node.identity, node);
            List.copyOf(node.names).forEach(this::unname);
            List.copyOf(node.children.keySet()).forEach(child -> unname(new Node.Name(node, child)));
            Optional.ofNullable(node.watch).ifPresent(Watcher.Watch::cancel);
            node.watch = null;
        }
    }

    /** A folder's path from the root, as the guest has it. */
    String pathOf(Node folder) throws SystemError {
        return String.join("/", namesTo(new Node.Name(folder, ".")));
    }

    /** Puts what has changed into the journal. */
    void record() {
        for (Node node : dirty) {
            if (!byId.containsKey(node.id)) {
                journal.remove(Journal.NODES, node.id);
                continue;
            }
            Struct value = new Struct()
                    .u32(node.type)
                    .u64(node.lookups)
                    .u64(node.stamp)
                    .u8(node.orphan == null ? 0 : 1);
            if (node.orphan != null) {
                value.u32(node.orphan.user()).u32(node.orphan.group()).u32(node.orphan.mode());
            }
            if (node.id != ROOT) {
                node.names.forEach(name -> value.u64(name.folder().id).text(name.name()));
            }
            journal.put(Journal.NODES, node.id, value);
        }
        dirty.clear();
    }

    int write(FileHandle file, ByteBuffer bytes, long position, boolean atEnd) throws SystemError {
        WriteTrails following = trails.get();
        return following == null ? file.write(bytes, position, atEnd) : following.write(file, bytes, position, atEnd);
    }

    /** Its content has changed otherwise than by {@link #write}. */
    void loseTrail(Node node) {
        WriteTrails following = trails.get();
        if (following != null && node.identity != null) {
            following.lose(node.identity.device(), node.identity.inode());
        }
    }

    private void load() {
        Map<Long, ByteBuffer> stored = journal.take(Journal.NODES);
        stored.forEach((id, value) -> {
            int type = value.getInt();
            Node node = byId.computeIfAbsent(id, _ -> new Node(id, type));
            node.lookups = value.getLong();
            node.stamp = value.getLong();
            node.orphan = value.get() == 0 ? null : new Ownership(value.getInt(), value.getInt(), value.getInt());
            lastId = Math.max(lastId, id);
        });
        stored.forEach((id, value) -> {
            while (value.hasRemaining()) {
                Node folder = byId.get(value.getLong());
                String name = RawText.readTerminated(value);
                if (folder != null && folder.type == FileStatus.FOLDER) {
                    name(requireNonNull(byId.get(id)), new Node.Name(folder, name));
                }
            }
        });
        dirty.clear();
    }

    /** Folders that the host has moved can leave a circle in the table. */
    private List<String> namesTo(Node.Name last) throws SystemError {
        List<String> names = new ArrayList<>(List.of(last.name()));
        for (Node folder = last.folder();
                !folder.equals(top);
                folder = folder.names.getFirst().folder()) {
            if (folder.names.isEmpty() || names.size() > MAX_DEPTH) {
                throw new SystemError(SystemError.ESTALE);
            }
            names.add(folder.names.getFirst().name());
        }
        return names.reversed();
    }

    private FileHandle walk(List<String> names) throws SystemError {
        FileHandle reached = null;
        for (Iterator<String> rest = names.iterator(); rest.hasNext(); ) {
            StringBuilder path = new StringBuilder(rest.next());
            while (rest.hasNext() && path.length() < PATH_CHARACTERS) {
                path.append('/').append(rest.next());
            }
            try (FileHandle from = reached) {
                reached = (from == null ? base : from).below(path.toString(), OpenFile.PATH, 0);
            }
        }
        return requireNonNull(reached);
    }
}
