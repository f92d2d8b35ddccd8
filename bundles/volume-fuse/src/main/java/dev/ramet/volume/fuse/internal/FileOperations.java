package dev.ramet.volume.fuse.internal;

import dev.ramet.linux.FileStatus;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SystemError;
import dev.ramet.support.Struct;
import java.nio.ByteBuffer;

/** The requests on open files. */
record FileOperations(
        Nodes nodes, OpenFiles files, Descriptions describe, Guard guard, Notices notices, HostChanges changes) {
    static final int KEEP_CACHE = 2;
    private static final int FROM_CACHE = 1;
    private static final int DROP_PRIVILEGES = 4;
    private static final int APPEND = 02000;

    /** Of an open's flags, only these reach the host. */
    static int accessOf(int flags) {
        return Math.min(flags & 3, OpenFile.READ_WRITE);
    }

    /** Comparing here also catches what is never reported: writes through a mapping, or through a link elsewhere. */
    Struct open(Request request) throws SystemError {
        int access = accessOf(request.u32());
        if (access != OpenFile.READ) {
            guard.requireWritable();
        }
        Node node = nodes.get(request.node);
        try (Nodes.Found found = nodes.find(node)) {
            files.open(request.unique, node, found, access);
            long stamp = found.status().stamp();
            boolean unchanged = stamp == node.stamp;
            if (!unchanged) {
                nodes.stamp(node, stamp);
                notices.staleAttributes(node);
            }
            return new Struct()
                    .u64(request.unique)
                    .u32(unchanged ? KEEP_CACHE : 0)
                    .u32(0);
        }
    }

    Struct read(Request request) throws SystemError {
        return Struct.of(files.get(request.u64()).file.read(request.u64(), request.size()));
    }

    Struct write(Request request) throws SystemError {
        OpenFiles.Handle handle = files.get(request.u64());
        long position = request.u64();
        int size = request.size();
        int how = request.u32();
        boolean atEnd = (request.skip(8).u32() & APPEND) != 0 && (how & FROM_CACHE) == 0;
        ByteBuffer data = request.skip(4).bytes(size);
        if (position < 0) {
            throw new SystemError(SystemError.EINVAL);
        }
        if (guard.dropPrivileges(handle.file, (how & DROP_PRIVILEGES) != 0)) {
            notices.staleAttributes(handle.node);
        }
        boolean done = atEnd && request.repeated && handle.file.status().size() >= position + size;
        int written = done ? size : nodes.write(handle.file, data, position, atEnd);
        // Another writer has moved the end, so the guest has cached these bytes in the wrong place.
        FileStatus status = restamp(handle);
        if (status.size() != position + written && atEnd) {
            changes.stale(handle.node);
        } else if (handle.node.isWatched()) {
            notices.hint(handle.node, describe.attributes(handle.node, handle.file, status));
        }
        return new Struct().u32(written).u32(0);
    }

    Struct allocate(Request request) throws SystemError {
        OpenFiles.Handle handle = files.get(request.u64());
        long position = request.u64();
        long bytes = request.u64();
        guard.dropPrivileges(handle.file, false);
        handle.file.allocate(request.u32(), position, bytes);
        nodes.loseTrail(handle.node);
        restamp(handle);
        return new Struct();
    }

    Struct seek(Request request) throws SystemError {
        OpenFiles.Handle handle = files.get(request.u64());
        long position = request.u64();
        int whence = request.u32();
        if (whence != OpenFile.SEEK_DATA && whence != OpenFile.SEEK_HOLE) {
            throw new SystemError(SystemError.EINVAL);
        }
        return new Struct().u64(handle.file.seek(position, whence));
    }

    Struct sync(Request request) throws SystemError {
        files.get(request.u64()).file.sync((request.u32() & 1) != 0);
        return new Struct();
    }

    private FileStatus restamp(OpenFiles.Handle handle) throws SystemError {
        FileStatus status = handle.file.status();
        if (handle.node.stamp != 0) {
            nodes.stamp(handle.node, status.stamp());
        }
        return status;
    }
}
