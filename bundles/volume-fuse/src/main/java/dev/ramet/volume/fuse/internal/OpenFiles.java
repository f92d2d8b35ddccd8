package dev.ramet.volume.fuse.internal;

import dev.ramet.linux.FileStatus;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.Reflinks;
import dev.ramet.linux.SystemError;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/** The files that the guest has open. One that loses its last name gets one in the share's own folder, for the next server. */
final class OpenFiles implements AutoCloseable {
    private static final Logger LOG = System.getLogger(OpenFiles.class.getName());
    private static final int MAX_COUNT = 16384;

    /** One open file. Its number is that of the request that opened it. */
    static final class Handle {
        final long number;
        final Node node;
        final int access;
        OpenFile file;

        private Handle(long number, Node node, int access, OpenFile file) {
            this.number = number;
            this.node = node;
            this.access = access;
            this.file = file;
        }
    }

    private final Map<Long, Handle> handles = new HashMap<>();
    private final Path folder;
    private final Nodes nodes;
    private final Owners owners;
    private final Journal journal;

    OpenFiles(Path folder, Nodes nodes, Owners owners, Journal journal) {
        this.folder = folder;
        this.nodes = nodes;
        this.owners = owners;
        this.journal = journal;
    }

    /** Opens again what an earlier server had open. A file that has gone meanwhile answers ESTALE. */
    void load() {
        journal.take(Journal.HANDLES).forEach((number, value) -> {
            try {
                Node node = nodes.get(value.getLong());
                int access = value.getInt();
                try (Nodes.Found found = node.orphan == null ? nodes.find(node) : findOrphan(node, node.orphan)) {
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
        OpenFile file = node.handles.getFirst().file;
        try (OpenFile own = OpenFile.open(folder, OpenFile.PATH)) {
            Owners.Ownership ownership = owners.of(file, file.status());
            own.makeHardLink(orphanName(node), file);
            node.orphan = ownership;
            nodes.changed(node);
        } catch (SystemError e) {
            // It is copied once it has no name.
        }
    }

    /** After a name has gone, or has stayed after all. */
    void keepIfNameless(Node node) {
        if (node.handles.isEmpty() || node.id == Nodes.ROOT) {
            return;
        }
        try {
            OpenFile file = node.handles.getFirst().file;
            FileStatus status = file.status();
            if (node.orphan != null && !node.names.isEmpty() && status.links() > 1) {
                dropOrphan(node);
            } else if (node.orphan == null && status.links() == 0) {
                Owners.Ownership ownership = owners.of(file, status);
                try (Nodes.Found copy = copyToOrphan(file.path(), node, ownership)) {
                    copy.file().setTimes(status.accessed(), status.modified());
                    for (Handle handle : node.handles) {
                        OpenFile moved = copy.file().reopen(handle.access);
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

    /** Each clone gets its own copy of a file that has no name. */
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

    private Nodes.Found findOrphan(Node node, Owners.Ownership ownership) throws IOException {
        Path saved = folder.resolve(savedName(node));
        if (Files.exists(saved)) {
            copyToOrphan(saved, node, ownership).close();
            Files.delete(saved);
        }
        Nodes.Found found = Nodes.Found.of(OpenFile.open(folder.resolve(orphanName(node)), OpenFile.PATH));
        nodes.identify(node, found.file(), found.status());
        return found;
    }

    private Nodes.Found copyToOrphan(Path source, Node node, Owners.Ownership ownership) throws IOException {
        Path orphan = folder.resolve(orphanName(node));
        try (Undo undo = new Undo()) {
            Files.deleteIfExists(orphan);
            undo.add(() -> Files.deleteIfExists(orphan));
            Reflinks.copy(source, orphan);
            Nodes.Found copy = Nodes.Found.of(OpenFile.open(orphan, OpenFile.PATH));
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
        try {
            Files.deleteIfExists(folder.resolve(orphanName(node)));
        } catch (IOException e) {
            LOG.log(Level.WARNING, "a deleted file stays until its VM ends: " + e.getMessage());
        }
    }

    private static String orphanName(Node node) {
        return "orphan-" + node.id;
    }

    private static String savedName(Node node) {
        return "saved-" + node.id;
    }
}
