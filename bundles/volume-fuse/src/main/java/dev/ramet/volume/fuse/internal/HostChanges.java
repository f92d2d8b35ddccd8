package dev.ramet.volume.fuse.internal;

import dev.ramet.linux.FileStatus;
import dev.ramet.linux.Inotify;
import dev.ramet.linux.SystemError;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Passes on what others do to the folder: it drops the guest's caches, and has its agent act the change out. */
final class HostChanges {
    // The agent's enum change.
    private static final int MADE = 1;
    private static final int REMOVED = 2;
    private static final int WRITTEN = 4;
    private static final int CLOSED = 8;
    private static final int ATTRIBUTES = 16;
    private static final int FOLDER = 32;

    private static final int CAME = Inotify.CREATED | Inotify.MOVED_TO;
    private static final int WENT = Inotify.DELETED | Inotify.MOVED_FROM;
    private static final int NEW_CONTENT = Inotify.MODIFIED | Inotify.CLOSED_AFTER_WRITING | Inotify.MOVED_TO;

    private final Nodes nodes;
    private final OpenFiles files;
    private final Notices notices;
    private final Watcher watcher;
    private boolean sawOthers;

    HostChanges(Nodes nodes, OpenFiles files, Notices notices, Watcher watcher) {
        this.nodes = nodes;
        this.files = files;
        this.notices = notices;
        this.watcher = watcher;
    }

    /** Passes on all that has happened so far, except what the guest has just done itself. */
    void passOn(Predicate<Watcher.Change> own) {
        List<Watcher.Change> merged = new ArrayList<>();
        Map<Node.Name, Integer> latest = new HashMap<>();
        for (Watcher.Change change : watcher.take(nodes, own)) {
            Integer index = latest.get(change.name());
            if (index != null
                    && (change.kinds() & (CAME | WENT)) == 0
                    && (merged.get(index).kinds() & WENT) == 0) {
                merged.set(
                        index,
                        new Watcher.Change(change.name(), merged.get(index).kinds() | change.kinds()));
            } else {
                latest.put(change.name(), merged.size());
                merged.add(change);
            }
        }
        // A rename's two halves are both in the table before a file is taken for nameless.
        Set<Node> bereft = new HashSet<>();
        merged.forEach(change -> passOn(change.name(), change.kinds(), bereft));
        bereft.forEach(files::keepIfNameless);
        sawOthers |= !merged.isEmpty();
        if (watcher.takeOverflow()) {
            sawOthers = true;
            compareAll();
        }
    }

    /** Whether another has changed a folder that the guest knows, or could have done so unseen. */
    boolean mayHaveSeenOthers() {
        return sawOthers || !nodes.all().stream().allMatch(Node::isWatched);
    }

    /** For when changes may have been missed: drops what the guest has cached of every file that is not as it was. */
    void compareAll() {
        for (Node node : nodes.all()) {
            try {
                for (Node.Name name : node.id == Nodes.ROOT ? List.<Node.Name>of() : List.copyOf(node.names)) {
                    nodes.findAs(node, name).ifPresentOrElse(Nodes.Found::close, () -> {
                        nodes.unname(name);
                        notices.staleName(name);
                    });
                }
                files.keepIfNameless(node);
                try (Nodes.Found found = nodes.find(node)) {
                    if (found.status().stamp() != node.stamp) {
                        stale(node);
                    }
                }
            } catch (SystemError e) {
                stale(node);
            }
        }
    }

    /** The stamp stays unknown until the file is opened, in case this notice is lost with the link. */
    void stale(Node node) {
        nodes.loseTrail(node);
        nodes.stamp(node, 0);
        notices.staleContent(node);
    }

    private void passOn(Node.Name name, int kinds, Set<Node> bereft) {
        Node folder = name.folder();
        if (nodes.root.type != FileStatus.FOLDER) {
            if (nodes.root.names.contains(name)) {
                stale(nodes.root);
                notices.replay(replayed(kinds) & (WRITTEN | CLOSED | ATTRIBUTES), nodes.root, "", "");
            }
        } else if (name.name().isEmpty()) {
            notices.staleAttributes(folder);
        } else {
            Optional<Node> present = nodeAt(name);
            Node known = folder.children.get(name.name());
            boolean isKnown = known != null && present.equals(Optional.of(known));
            if (known != null && !isKnown) {
                drop(name, known, (kinds & Inotify.DELETED) != 0);
                bereft.add(known);
            }
            present.filter(node -> node.id != Nodes.ROOT).ifPresent(node -> refresh(node, name, kinds));
            if ((kinds & (CAME | WENT)) != 0) {
                stale(folder);
            }
            // Acting on a folder that the guest has already entered would cut its processes off from their path.
            if (!(isKnown && (kinds & Inotify.OF_FOLDER) != 0 && (kinds & (CAME | WENT)) != 0)) {
                replay(name, replayed(kinds));
            }
        }
    }

    private void drop(Node.Name name, Node node, boolean deleted) {
        nodes.unname(name);
        if (deleted && node.names.isEmpty()) {
            nodes.retireIfGone(node);
            notices.deleted(name, node);
        } else {
            notices.staleName(name);
        }
        nodes.stamp(node, 0);
        notices.staleAttributes(node);
    }

    private void refresh(Node node, Node.Name name, int kinds) {
        nodes.name(node, name);
        if ((kinds & NEW_CONTENT) != 0) {
            stale(node);
        } else {
            nodes.stamp(node, 0);
            notices.staleAttributes(node);
        }
    }

    private Optional<Node> nodeAt(Node.Name name) {
        try (Nodes.Found folder = nodes.find(name.folder())) {
            return nodes.withIdentity(folder.file().status(name.name()));
        } catch (SystemError e) {
            return Optional.empty();
        }
    }

    private void replay(Node.Name name, int changes) {
        try {
            notices.replay(changes, name.folder(), nodes.pathOf(name.folder()), name.name());
        } catch (SystemError e) {
            // The folder has gone too.
        }
    }

    private static int replayed(int kinds) {
        boolean isFolder = (kinds & Inotify.OF_FOLDER) != 0;
        boolean replaced = (kinds & Inotify.MOVED_TO) != 0 && !isFolder;
        return ((kinds & CAME) != 0 ? MADE : 0)
                | ((kinds & WENT) != 0 ? REMOVED : 0)
                | ((kinds & Inotify.MODIFIED) != 0 || replaced ? WRITTEN : 0)
                | ((kinds & Inotify.CLOSED_AFTER_WRITING) != 0 || replaced ? CLOSED : 0)
                | ((kinds & Inotify.ATTRIBUTES) != 0 ? ATTRIBUTES : 0)
                | (isFolder ? FOLDER : 0);
    }
}
