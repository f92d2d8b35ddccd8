package dev.ramet.volume.fuse.internal;

import dev.ramet.linux.FileStatus;
import dev.ramet.volume.fuse.internal.view.Ownership;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A file that the guest knows. It is found again by its names, which is what lets it outlive a server. */
final class Node {
    /** A name in a folder. */
    record Name(Node folder, String name) {}

    /** Inode numbers are used again at once, so the time of birth is part of it. */
    record Identity(long device, long inode, int type, FileStatus.Time born) {
        static Identity of(FileStatus status) {
            return new Identity(status.device(), status.inode(), status.type(), status.born());
        }
    }

    final long id;
    final int type;
    final List<Name> names = new ArrayList<>(1);
    final Map<String, Node> children;
    final List<OpenFiles.Handle> handles = new ArrayList<>(0);

    /** Null for a node from the journal, until it has been found again. */
    @Nullable
    Identity identity;

    /** How often the guest has been given it, less what it has forgotten. */
    long lookups;

    /** Stands for the content that the guest may have cached; zero if that is stale. */
    long stamp;

    /** Null unless it is a folder whose changes are reported. */
    Watcher.@Nullable Watch watch;

    /** Null unless it is open, has lost its last name, and is kept in the share's own folder. */
    @Nullable
    Ownership orphan;

    Node(long id, int type) {
        this.id = id;
        this.type = type;
        children = type == FileStatus.FOLDER ? new HashMap<>() : Collections.emptyMap();
    }

    /** Whether a change to it would be reported. */
    boolean isWatched() {
        return type == FileStatus.FOLDER ? watch != null : names.stream().allMatch(name -> name.folder().watch != null);
    }
}
