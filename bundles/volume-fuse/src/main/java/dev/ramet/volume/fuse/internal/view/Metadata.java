package dev.ramet.volume.fuse.internal.view;

import dev.ramet.linux.FileStatus;
import dev.ramet.support.Struct;
import java.nio.ByteBuffer;
import java.util.List;

/** What {@code stat} tells of a file in a tree or a view. A captured file keeps the host's numbers and times. */
final class Metadata {
    /** No change since it was captured can have left its times as they were. */
    static final int SETTLED = 1;

    /** The daemon, and so the source's guest, was not allowed to read it. */
    static final int UNREADABLE = 2;

    /** The view has a data file for it. */
    static final int HAS_DATA = 4;

    long device;
    long inode;
    int mode;
    int links;
    int user;
    int group;
    long size;
    long blocks;
    int node;
    FileStatus.Time accessed;
    FileStatus.Time modified;
    FileStatus.Time changed;
    FileStatus.Time born;
    /** The id of the folder that a folder is in. */
    long parent;

    int flags;

    Metadata(FileStatus status) {
        device = status.device();
        inode = status.inode();
        mode = status.mode();
        links = status.links();
        user = status.user();
        group = status.group();
        size = status.size();
        blocks = status.blocks();
        node = status.node();
        accessed = status.accessed();
        modified = status.modified();
        changed = status.changed();
        born = status.born();
    }

    /** Of an empty file that is root's, and has no name yet. */
    static Metadata fresh(long device, long inode, int mode, FileStatus.Time now) {
        int links = (mode & FileStatus.TYPE) == FileStatus.FOLDER ? 2 : 0;
        return new Metadata(new FileStatus(device, inode, mode, links, 0, 0, 0, 0, 0, now, now, now, now));
    }

    static Metadata read(ByteBuffer in) {
        Metadata read = new Metadata(new FileStatus(
                in.getLong(),
                in.getLong(),
                in.getInt(),
                in.getInt(),
                in.getInt(),
                in.getInt(),
                in.getLong(),
                in.getLong(),
                in.getInt(),
                time(in),
                time(in),
                time(in),
                time(in)));
        read.parent = in.getLong();
        read.flags = in.getInt();
        return read;
    }

    /** One number for a file, the same in every capture. Multiplying spreads the devices over all 64 bits. */
    static long idOf(long device, long inode) {
        return inode ^ device * 0x9E3779B97F4A7C15L;
    }

    void writeTo(Struct out) {
        out.u64(device)
                .u64(inode)
                .u32(mode)
                .u32(links)
                .u32(user)
                .u32(group)
                .u64(size)
                .u64(blocks)
                .u32(node);
        for (FileStatus.Time time : List.of(accessed, modified, changed, born)) {
            out.u64(time.seconds()).u32(time.nanos());
        }
        out.u64(parent).u32(flags);
    }

    long id() {
        return idOf(device, inode);
    }

    int type() {
        return mode & FileStatus.TYPE;
    }

    boolean isFolder() {
        return type() == FileStatus.FOLDER;
    }

    boolean is(int flag) {
        return (flags & flag) != 0;
    }

    FileStatus status() {
        return new FileStatus(
                device, inode, mode, links, user, group, size, blocks, node, accessed, modified, changed, born);
    }

    Metadata copy() {
        Metadata copy = new Metadata(status());
        copy.parent = parent;
        copy.flags = flags;
        return copy;
    }

    private static FileStatus.Time time(ByteBuffer in) {
        return new FileStatus.Time(in.getLong(), in.getInt());
    }
}
