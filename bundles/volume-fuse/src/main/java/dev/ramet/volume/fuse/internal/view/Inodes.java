package dev.ramet.volume.fuse.internal.view;

import dev.ramet.linux.SystemError;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A view's inodes: those that it has changed, which stay in memory, over those of its tree, which are read when needed. */
final class Inodes {
    private static final int MAX_CACHED = 2048;

    private final Tree tree;
    private final Packs packs;
    private final Map<Long, Inode> changed = new HashMap<>();
    private final LinkedHashMap<Long, Inode> cached = new LinkedHashMap<>(16, 0.75f, true);
    private long freeInode;

    Inodes(Tree tree, Packs packs) {
        this.tree = tree;
        this.packs = packs;
        freeInode = tree.freeInode;
    }

    Inode get(long id) throws SystemError {
        Inode inode = changed.containsKey(id) ? changed.get(id) : cached.get(id);
        if (inode == null) {
            inode = packs.inode(tree.find(id).orElseThrow(() -> new SystemError(SystemError.ENOENT)));
            cached.put(id, inode);
            if (cached.size() > MAX_CACHED) {
                cached.pollFirstEntry();
            }
        }
        return inode;
    }

    Inode toChange(long id) throws SystemError {
        Inode inode = get(id);
        put(inode);
        return inode;
    }

    void put(Inode inode) {
        cached.remove(inode.metadata.id());
        changed.put(inode.metadata.id(), inode);
        if (inode.metadata.inode < TreeWriter.MAX_COUNTED_INODE) {
            freeInode = Math.max(freeInode, inode.metadata.inode + 1);
        }
    }

    /** The tree may still have it, but no name leads there. */
    void drop(long id) {
        changed.remove(id);
        cached.remove(id);
    }

    long freeInode() {
        return freeInode;
    }

    List<Inode> changed() {
        return List.copyOf(changed.values());
    }
}
