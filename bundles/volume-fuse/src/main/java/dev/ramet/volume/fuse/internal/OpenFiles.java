package dev.ramet.volume.fuse.internal;

import dev.ramet.linux.FileHandle;
import dev.ramet.linux.FileStatus;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.Reflinks;
import dev.ramet.linux.SystemError;
import dev.ramet.support.Struct;
import dev.ramet.support.Undo;
import dev.ramet.volume.fuse.internal.view.Ownership;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The files that the guest has open. One that loses its last name gets one among the orphans, for the next server. */
final class OpenFiles implements AutoCloseable {
    private static final Logger LOG = System.getLogger(OpenFiles.class.getName());
    private static final int MAX_COUNT = 16384;
    private static final int LISTING_BYTES = 4096;
    private static final String ORPHAN = "orphan-";

    /** One open file. Its number is that of the request that opened it. */
    static final class Handle {
        final long number;
        final Node node;
        final int access;
        FileHandle file;

        private Handle(long number, Node node, int access, FileHandle file) {
            this.number = number;
            this.node = node;
            this.access = access;
            this.file = file;
        }
    }

    private final Map<Long, Handle> handles = new HashMap<>();
    private final Path folder;
    private final Nodes nodes;
    private final Backing backing;
    private final Owners owners;
    private final Journal journal;

    OpenFiles(Path folder, Nodes nodes, Backing backing, Journal journal) {
        this.folder = folder;
        this.nodes = nodes;
        this.backing = backing;
        owners = backing.owners();
        this.journal = journal;
    }

    /** Opens again what an earlier server had open. A file that has gone meanwhile answers ESTALE. */
    void load() throws SystemError {
        if (journal.isNew()) {
            deleteOrphans();
        }
        journal.take(Journal.HANDLES).forEach((number, value) -> {
            try {
                Node node = nodes.get(value.getLong());
                int access = value.getInt();
                try (Nodes.Found found = findAgain(node)) {
                    open(number, node, found, access);
                }
            } catch (IOException e) {
                journal.remove(Journal.HANDLES, number);
                LOG.log(Level.DEBUG, "an open file has gone", e);
            }
        });
    }

    /** Only plain files are ever opened: the guest's kernel serves its own pipes and devices. */
    void open(long number, Node node, Nodes.Found found, int access) throws SystemError {
        if (found.status().type() != FileStatus.REGULAR) {
            throw new SystemError(SystemError.EINVAL);
        }
        if (handles.containsKey(number)) {
            return;
        }
        if (handles.size() >= MAX_COUNT) {
            throw new SystemError(SystemError.ENFILE);
        }
        Handle handle = new Handle(number, node, access, found.file().reopen(access));
        handles.put(number, handle);
        node.handles.add(handle);
        journal.put(Journal.HANDLES, number, new Struct().u64(node.id).u32(access));
    }

    Handle get(long number) throws SystemError {
        Handle handle = handles.get(number);
        if (handle == null) {
            throw new SystemError(SystemError.ESTALE);
        }
        return handle;
    }

    void release(long number) {
        Handle handle = handles.remove(number);
        if (handle == null) {
            return;
        }
        handle.file.close();
        journal.remove(Journal.HANDLES, number);
        Node node = handle.node;
        node.handles.remove(handle);
        if (node.handles.isEmpty()) {
            dropOrphan(node);
            nodes.retireIfGone(node);
            nodes.forget(node.id, 0);
        }
    }

    /** Before the guest takes a name away. A second link costs nothing, where the file system allows one. */
    void prepareToLose(Node.Name name) {
        Node node = name.folder().children.get(name.name());
        if (node == null || node.handles.isEmpty() || node.names.size() > 1 || node.orphan != null) {
            return;
        }
        // If not, it is copied once it has no name.
        tryLinkAsOrphan(node);
    }

    /** After a name has gone, or has stayed after all. */
    void keepIfNameless(Node node) {
        if (node.handles.isEmpty() || node.id == Nodes.ROOT) {
            return;
        }
        try {
            FileHandle file = node.handles.getFirst().file;
            FileStatus status = file.status();
            if (node.orphan != null && !node.names.isEmpty() && status.links() > 1) {
                dropOrphan(node);
            } else if (node.orphan == null
                    && status.links() == 0
                    && !tryLinkAsOrphan(node)
                    && file instanceof OpenFile onHost) {
                Ownership ownership = owners.of(file, status);
                try (Nodes.Found copy = copyToOrphan(onHost.path(), node, ownership)) {
                    copy.file().setTimes(status.accessed(), status.modified());
                    for (Handle handle : node.handles) {
                        FileHandle moved = copy.file().reopen(handle.access);
                        handle.file.close();
                        handle.file = moved;
                    }
                }
                node.orphan = ownership;
                nodes.changed(node);
            }
        } catch (IOException e) {
            LOG.log(Level.WARNING, "an open file that was deleted will not outlive this daemon: " + e.getMessage());
        }
    }

    /** The open files that no name in the share leads to, by the names that a clone looks for among its orphans. */
    Map<String, FileHandle> nameless() {
        Map<String, FileHandle> found = new TreeMap<>();
        for (Handle handle : handles.values()) {
            if (handle.node.id != Nodes.ROOT && (handle.node.orphan != null || !hasName(handle.node))) {
                found.put(orphanName(handle.node), handle.file);
            }
        }
        return found;
    }

    /** For a share that stays live in clones: each gets its own copy of a file that has no name. */
    void saveOrphans(Path target) throws IOException {
        for (Node node :
                handles.values().stream().map(handle -> handle.node).distinct().toList()) {
            keepIfNameless(node);
            if (node.orphan != null) {
                Reflinks.copy(folder.resolve(orphanName(node)), target.resolve(savedName(node)));
            }
        }
    }

    @Override
    public void close() {
        handles.values().forEach(handle -> handle.file.close());
    }

    private boolean hasName(Node node) {
        try {
            return nodes.findByName(node)
                    .map(found -> {
                        found.close();
                        return true;
                    })
                    .orElse(false);
        } catch (SystemError e) {
            return false;
        }
    }

    private boolean tryLinkAsOrphan(Node node) {
        FileHandle file = node.handles.getFirst().file;
        try (FileHandle orphans = backing.openOrphans()) {
            Ownership ownership = owners.of(file, file.status());
            orphans.makeHardLink(orphanName(node), file);
            node.orphan = ownership;
            nodes.changed(node);
            return true;
        } catch (SystemError e) {
            return false;
        }
    }

    /** A capture makes an orphan of a file that the host has moved out of the share, too. */
    private Nodes.Found findAgain(Node node) throws IOException {
        Path saved = folder.resolve(savedName(node));
        if (node.orphan != null && Files.exists(saved)) {
            copyToOrphan(saved, node, node.orphan).close();
            Files.delete(saved);
        }
        Nodes.Found found;
        try {
            found = findOrphan(node);
        } catch (SystemError e) {
            node.orphan = null;
            return nodes.find(node);
        }
        node.orphan = owners.of(found.file(), found.status());
        nodes.identify(node, found.file(), found.status());
        return found;
    }

    private Nodes.Found findOrphan(Node node) throws SystemError {
        try (FileHandle orphans = backing.openOrphans()) {
            return Nodes.Found.of(orphans.below(orphanName(node), OpenFile.PATH, 0));
        }
    }

    /** Those of a view's last run. */
    private void deleteOrphans() throws SystemError {
        try (FileHandle orphans = backing.openOrphans();
                FileHandle reader = orphans.reopen(OpenFile.READ)) {
            for (List<OpenFile.Entry> entries = reader.entries(0, LISTING_BYTES);
                    !entries.isEmpty();
                    entries = reader.entries(entries.getLast().next(), LISTING_BYTES)) {
                entries.stream()
                        .map(OpenFile.Entry::name)
                        .filter(name -> name.startsWith(ORPHAN))
                        .forEach(this::deleteOrphan);
            }
        }
    }

    private void deleteOrphan(String name) {
        try (FileHandle orphans = backing.openOrphans()) {
            orphans.remove(name, false);
        } catch (SystemError e) {
            if (e.number() != SystemError.ENOENT) {
                LOG.log(Level.WARNING, "a deleted file stays until its VM ends: " + e.getMessage());
            }
        }
    }

    private Nodes.Found copyToOrphan(Path source, Node node, Ownership ownership) throws IOException {
        try (Undo undo = new Undo()) {
            deleteOrphan(orphanName(node));
            undo.add(() -> deleteOrphan(orphanName(node)));
            backing.copyToOrphans(source, orphanName(node));
            Nodes.Found copy = findOrphan(node);
            undo.add(copy);
            owners.setOwner(copy.file(), ownership.user(), ownership.group());
            owners.setMode(copy.file(), ownership.mode() & 0777);
            nodes.identify(node, copy.file(), copy.status());
            undo.keep();
            return copy;
        }
    }

    private void dropOrphan(Node node) {
        if (node.orphan == null) {
            return;
        }
        node.orphan = null;
        nodes.changed(node);
        deleteOrphan(orphanName(node));
    }

    private static String orphanName(Node node) {
        return ORPHAN + node.id;
    }

    private static String savedName(Node node) {
        return "saved-" + node.id;
    }
}
