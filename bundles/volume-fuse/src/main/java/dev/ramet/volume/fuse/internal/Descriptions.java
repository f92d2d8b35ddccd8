package dev.ramet.volume.fuse.internal;

import dev.ramet.linux.FileHandle;
import dev.ramet.linux.FileStatus;
import dev.ramet.linux.SystemError;
import dev.ramet.support.Struct;
import dev.ramet.volume.fuse.internal.view.Ownership;

/** Describes files to the guest. It may keep that until it is told of a change, or for a moment where none is reported. */
record Descriptions(Nodes nodes, Owners owners) {
    static final int ENTRY_BYTES = 128;
    private static final int BLOCK_BYTES = 128 * 1024;
    private static final long LONG_SECONDS = 365L * 24 * 3600;
    private static final int BRIEF_NANOS = 50_000_000;

    /** A {@code fuse_entry_out}, which counts as a lookup. */
    Struct entry(Node.Name name, Nodes.Found found) throws SystemError {
        Node node = nodes.give(name, found);
        return new Struct()
                .u64(node.id)
                .u64(0)
                .u64(name.folder().watch != null ? LONG_SECONDS : 0)
                .u64(node.isWatched() ? LONG_SECONDS : 0)
                .u32(BRIEF_NANOS)
                .u32(BRIEF_NANOS)
                .then(fields(node, found.file(), found.status()));
    }

    /** A {@code fuse_attr_out}. */
    Struct attributes(Node node, FileHandle file, FileStatus status) {
        return new Struct()
                .u64(node.isWatched() ? LONG_SECONDS : 0)
                .u32(BRIEF_NANOS)
                .u32(0)
                .then(fields(node, file, status));
    }

    /** The guest sees one device, so the numbers of another file system below the folder are moved out of the way. */
    long inode(long device, long inode) {
        return device == nodes.device ? inode : inode ^ (device * 0x9E3779B97F4A7C15L & 0x7FFF_0000_0000_0000L);
    }

    private Struct fields(Node node, FileHandle file, FileStatus status) {
        Ownership ownership = owners.of(file, status);
        return new Struct()
                .u64(inode(status.device(), status.inode()))
                .u64(status.size())
                .u64(status.blocks())
                .u64(status.accessed().seconds())
                .u64(status.modified().seconds())
                .u64(status.changed().seconds())
                .u32(status.accessed().nanos())
                .u32(status.modified().nanos())
                .u32(status.changed().nanos())
                .u32(status.type() | ownership.mode())
                .u32(status.links() - (node.orphan == null ? 0 : 1))
                .u32(ownership.user())
                .u32(ownership.group())
                .u32(status.node())
                .u32(BLOCK_BYTES)
                .u32(0);
    }
}
