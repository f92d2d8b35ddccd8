package dev.ramet.image.store.internal.merge;

import dev.ramet.oci.tar.FileType;
import dev.ramet.oci.tar.Metadata;
import dev.ramet.oci.tar.TarEntry;
import dev.ramet.oci.tar.TarReader;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/** The tree that results from applying layers' entries in order. It holds no content. */
final class MergedTree {
    private static final String WHITEOUT = ".wh.";
    private static final String OPAQUE = ".wh..wh..opq";
    private static final int MAX_SYMLINKS = 40;

    private final Node root = new Node(null, "", Inode.IMPLIED_FOLDER);
    private final Budget budget = new Budget();
    private final MetadataFilter filter = new MetadataFilter();

    Node root() {
        return root;
    }

    boolean droppedAcls() {
        return filter.droppedAcls();
    }

    void apply(TarReader tar, int layer) throws IOException {
        int member = 0;
        for (TarEntry entry = tar.next(); entry != null; entry = tar.next()) {
            apply(entry, layer, member++);
        }
    }

    void apply(TarEntry entry, int layer, int member) throws IOException {
        try {
            apply(TarEntry.components(entry.path()), new Inode(filter.apply(entry.metadata()), layer, member));
        } catch (IOException e) {
            throw new IOException(TarEntry.printable(entry.path()) + ": " + e.getMessage(), e);
        }
    }

    private void apply(List<String> path, Inode inode) throws IOException {
        Metadata metadata = inode.metadata();
        String name = path.isEmpty() ? "" : path.getLast();
        budget.charge(name, metadata);
        if (path.isEmpty()) {
            if (metadata.type() != FileType.FOLDER) {
                throw new IOException("the root must be a folder");
            }
            root.describe(inode);
            return;
        }
        // Old AUFS layers keep their own records in folders with such names.
        if (path.subList(0, path.size() - 1).stream().anyMatch(parent -> parent.startsWith(WHITEOUT))) {
            return;
        }
        List<String> resolved = followParents(path);
        if (name.equals(OPAQUE)) {
            find(resolved.subList(0, resolved.size() - 1)).ifPresent(folder -> folder.whiteOutChildren(inode.layer()));
        } else if (name.startsWith(WHITEOUT)) {
            resolved.set(resolved.size() - 1, name.substring(WHITEOUT.length()));
            find(resolved).ifPresent(node -> node.whiteOut(inode.layer()));
        } else if (metadata.type() == FileType.CHARACTER_DEVICE
                && metadata.deviceMajor() == 0
                && metadata.deviceMinor() == 0) {
            // This device is the overlay file system's own spelling of a whiteout.
            find(resolved).ifPresent(node -> node.whiteOut(inode.layer()));
        } else {
            Inode written = metadata.type() == FileType.HARD_LINK ? linkTarget(metadata.linkTarget()) : inode;
            write(resolved, written).markWritten(inode.layer());
        }
    }

    private Node write(List<String> path, Inode inode) throws IOException {
        requireValid(path);
        Node folder = root;
        for (String name : path.subList(0, path.size() - 1)) {
            Node child = folder.child(name);
            if (child == null || !child.is(FileType.FOLDER)) {
                budget.charge(name, Inode.IMPLIED_FOLDER.metadata());
                child = folder.put(name, Inode.IMPLIED_FOLDER);
            }
            folder = child;
        }
        Node existing = folder.child(path.getLast());
        if (existing != null && existing.is(FileType.FOLDER) && inode.metadata().type() == FileType.FOLDER) {
            existing.describe(inode);
            return existing;
        }
        return folder.put(path.getLast(), inode);
    }

    /** A hard link takes the file that has the name now, and keeps it whatever becomes of that name. */
    private Inode linkTarget(String target) throws IOException {
        List<String> path = TarEntry.components(target);
        Optional<Node> node = path.isEmpty() ? Optional.empty() : find(followParents(path));
        return node.filter(found -> !found.is(FileType.FOLDER))
                .orElseThrow(() ->
                        new IOException("it is a hard link to " + TarEntry.printable(target) + ", which is no file"))
                .inode();
    }

    /** Resolves the symbolic links among a path's folders, as a process confined to the image would. */
    private List<String> followParents(List<String> path) throws IOException {
        Deque<String> ahead = new ArrayDeque<>(path.subList(0, path.size() - 1));
        List<String> resolved = new ArrayList<>();
        // The nodes along the resolved path, for as far as it exists.
        List<Node> existing = new ArrayList<>(List.of(root));
        int followed = 0;
        while (!ahead.isEmpty()) {
            String name = ahead.removeFirst();
            boolean exists = existing.size() > resolved.size();
            Node node = exists ? existing.getLast().child(name) : null;
            if (name.equals("..")) {
                if (!resolved.isEmpty()) {
                    resolved.removeLast();
                    if (exists) {
                        existing.removeLast();
                    }
                }
            } else if (node != null && node.is(FileType.SYMLINK)) {
                if (++followed > MAX_SYMLINKS) {
                    throw new IOException("its path has a loop of symbolic links");
                }
                String target = node.inode().metadata().linkTarget();
                List.of(target.split("/")).reversed().forEach(ahead::addFirst);
                if (target.startsWith("/")) {
                    resolved.clear();
                    existing.subList(1, existing.size()).clear();
                }
            } else if (!name.isEmpty() && !name.equals(".")) {
                resolved.add(name);
                if (node != null) {
                    existing.add(node);
                }
            }
        }
        resolved.add(path.getLast());
        return resolved;
    }

    private Optional<Node> find(List<String> path) {
        Node node = root;
        for (String name : path) {
            node = node.child(name);
            if (node == null) {
                return Optional.empty();
            }
        }
        return Optional.of(node);
    }

    private static void requireValid(List<String> path) throws IOException {
        int length = -1;
        for (String name : path) {
            length += name.length() + 1;
            if (name.length() > MetadataFilter.MAX_NAME_BYTES || length > MetadataFilter.MAX_PATH_BYTES) {
                throw new IOException("its name is longer than Linux allows");
            }
            if (name.contains("\0")) {
                throw new IOException("its name holds a zero byte");
            }
        }
    }
}
