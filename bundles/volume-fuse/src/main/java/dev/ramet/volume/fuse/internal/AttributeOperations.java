package dev.ramet.volume.fuse.internal;

import dev.ramet.linux.FileHandle;
import dev.ramet.linux.FileStatus;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SystemError;
import dev.ramet.support.Struct;

/** The requests that read or change what is known about a file. */
record AttributeOperations(Nodes nodes, Descriptions describe, Owners owners, Guard guard) {
    private static final int MODE = 1;
    private static final int USER = 2;
    private static final int GROUP = 4;
    private static final int SIZE = 8;
    private static final int ACCESSED = 16;
    private static final int MODIFIED = 32;
    private static final int ACCESSED_NOW = 128;
    private static final int MODIFIED_NOW = 256;
    private static final int DROP_PRIVILEGES = 2048;

    Struct get(Request request) throws SystemError {
        Node node = nodes.get(request.node);
        try (Nodes.Found found = nodes.find(node)) {
            return describe.attributes(node, found.file(), found.status());
        }
    }

    Struct set(Request request) throws SystemError {
        int given = request.u32();
        long size = request.skip(12).u64();
        long accessed = request.skip(8).u64();
        long modified = request.u64();
        int accessedNanos = request.skip(8).u32();
        int modifiedNanos = request.u32();
        int mode = request.skip(4).u32() & 07777;
        int user = request.skip(4).u32();
        int group = request.u32();
        Node node = nodes.get(request.node);
        try (Nodes.Found found = nodes.find(node)) {
            FileHandle file = found.file();
            if ((given & MODE) != 0) {
                guard.requireAllowed(node.type | mode);
            }
            // With nothing given it is a chown that changes nothing, which drops the setuid bits.
            if ((given & (USER | GROUP)) != 0 || (given & (MODE | SIZE | ACCESSED | MODIFIED)) == 0) {
                owners.setOwner(file, (given & USER) != 0 ? user : -1, (given & GROUP) != 0 ? group : -1);
            }
            if ((given & MODE) != 0) {
                require(node.type != FileStatus.LINK, SystemError.EOPNOTSUPP);
                owners.setMode(file, mode);
            }
            if ((given & SIZE) != 0) {
                require(node.type == FileStatus.REGULAR, SystemError.EINVAL);
                try (FileHandle writable = file.reopen(OpenFile.WRITE)) {
                    guard.dropPrivileges(file, (given & DROP_PRIVILEGES) != 0);
                    writable.truncate(size);
                    nodes.loseTrail(node);
                }
            }
            if ((given & (ACCESSED | MODIFIED)) != 0) {
                file.setTimes(
                        time(given, ACCESSED, ACCESSED_NOW, accessed, accessedNanos),
                        time(given, MODIFIED, MODIFIED_NOW, modified, modifiedNanos));
            }
            FileStatus status = file.status();
            if (node.stamp == found.status().stamp()) {
                nodes.stamp(node, status.stamp());
            }
            return describe.attributes(node, file, status);
        }
    }

    Struct linkTarget(Request request) throws SystemError {
        try (Nodes.Found found = find(request)) {
            return new Struct().bytes(found.file().linkTarget());
        }
    }

    Struct space(Request request) throws SystemError {
        try (Nodes.Found found = find(request)) {
            OpenFile.Space space = found.file().space();
            return new Struct()
                    .u64(space.blocks())
                    .u64(space.free())
                    .u64(space.available())
                    .u64(space.inodes())
                    .u64(space.freeInodes())
                    .u32((int) space.blockBytes())
                    .u32((int) space.maxName())
                    .u32((int) space.blockBytes())
                    .zeros(28);
        }
    }

    Struct getExtended(Request request) throws SystemError {
        int room = request.size();
        String name = request.skip(4).text();
        require(guard.showsAttribute(name), SystemError.ENODATA);
        try (Nodes.Found found = find(request)) {
            return sized(new Struct().bytes(found.file().attribute(name, Integer.MAX_VALUE)), room);
        }
    }

    Struct listExtended(Request request) throws SystemError {
        try (Nodes.Found found = find(request)) {
            Struct names = new Struct();
            found.file().attributeNames().stream().filter(guard::showsAttribute).forEach(names::text);
            return sized(names, request.size());
        }
    }

    Struct setExtended(Request request) throws SystemError {
        int size = request.size();
        int flags = request.u32();
        String name = request.text();
        byte[] value = new byte[size];
        request.bytes(size).get(value);
        require(guard.showsAttribute(name), SystemError.EOPNOTSUPP);
        try (Nodes.Found found = find(request)) {
            found.file().setAttribute(name, value, request.repeated ? 0 : flags);
        }
        return new Struct();
    }

    Struct removeExtended(Request request) throws SystemError {
        String name = request.text();
        require(guard.showsAttribute(name), SystemError.ENODATA);
        try (Nodes.Found found = find(request)) {
            found.file().removeAttribute(name);
        }
        return new Struct();
    }

    private Nodes.Found find(Request request) throws SystemError {
        return nodes.find(nodes.get(request.node));
    }

    /** With no room, the guest asks only for the size. */
    private static Struct sized(Struct value, int room) throws SystemError {
        require(room == 0 || value.size() <= room, SystemError.ERANGE);
        return room == 0 ? new Struct().u32(value.size()).u32(0) : value;
    }

    private static FileStatus.Time time(int given, int which, int now, long seconds, int nanos) {
        if ((given & which) == 0) {
            return FileStatus.Time.UNCHANGED;
        }
        return (given & now) != 0 ? FileStatus.Time.NOW : new FileStatus.Time(seconds, nanos);
    }

    private static void require(boolean holds, int otherwise) throws SystemError {
        if (!holds) {
            throw new SystemError(otherwise);
        }
    }
}
