package dev.ramet.volume.fuse.internal.view;

import dev.ramet.linux.FileStatus;
import dev.ramet.linux.SystemError;
import dev.ramet.support.RawText;
import dev.ramet.support.Struct;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;

/** One change to a view, which takes effect whole or not at all. Its steps are what the view's log holds. */
final class Edit {
    private static final int PUT = 1;
    private static final int DROP = 2;
    private static final int METADATA = 3;
    private static final int NAME = 4;
    private static final int UNNAME = 5;
    private static final int CUT = 6;
    private static final int SET_ATTRIBUTE = 7;
    private static final int REMOVE_ATTRIBUTE = 8;

    final FileStatus.Time now;
    private final Struct steps = new Struct();
    private final Map<Long, Metadata> touched = new LinkedHashMap<>();

    Edit(FileStatus.Time now) {
        this.now = now;
    }

    /** Returns the metadata that the file will have, to be changed further. */
    Metadata touch(Inode inode) {
        Metadata metadata = touched.computeIfAbsent(inode.metadata.id(), _ -> inode.metadata.copy());
        metadata.changed = now;
        return metadata;
    }

    /** The same, for a change of its content. */
    Metadata modify(Inode inode) {
        Metadata metadata = touch(inode);
        metadata.modified = now;
        return metadata;
    }

    void put(Inode inode) {
        inode.writeTo(step(PUT, inode));
    }

    void drop(Inode inode) {
        step(DROP, inode);
    }

    void name(Inode folder, String name, Inode file) {
        folder.names.childFor(name, file.metadata).writeTo(step(NAME, folder));
        if (file.metadata.isFolder()) {
            modify(folder).links++;
            touch(file).parent = folder.metadata.id();
        } else {
            modify(folder);
            touch(file).links++;
        }
    }

    /** Takes a file's name into account as gone. The name itself stays, to be given to another or to be removed. */
    void disown(Inode folder, Inode file) {
        modify(folder).links -= file.metadata.isFolder() ? 1 : 0;
        touch(file).links -= file.metadata.isFolder() ? 0 : 1;
    }

    void unname(Inode folder, String name) {
        step(UNNAME, folder).text(name);
    }

    /** From now on, this stretch of a file is not the tree's. */
    void cut(Inode file, long from, long to) {
        step(CUT, file).u64(from).u64(to);
    }

    void setAttribute(Inode file, String name, byte[] value) {
        touch(file);
        step(SET_ATTRIBUTE, file).text(name).u32(value.length).bytes(value);
    }

    void removeAttribute(Inode file, String name) {
        touch(file);
        step(REMOVE_ATTRIBUTE, file).text(name);
    }

    /** Whether it does more than to change metadata. */
    boolean hasSteps() {
        return steps.size() > 0;
    }

    byte[] toBytes() {
        Struct all = new Struct().then(steps);
        touched.forEach((id, metadata) -> metadata.writeTo(all.u8(METADATA).u64(id)));
        return all.toBytes();
    }

    static void apply(ByteBuffer in, Inodes inodes) throws SystemError {
        while (in.hasRemaining()) {
            int kind = in.get();
            long id = in.getLong();
            switch (kind) {
                case PUT -> inodes.put(Inode.read(in));
                case DROP -> inodes.drop(id);
                case METADATA -> inodes.toChange(id).metadata = Metadata.read(in);
                case NAME -> inodes.toChange(id).names.put(Listing.Child.read(in));
                case UNNAME -> inodes.toChange(id).names.remove(RawText.readTerminated(in));
                case CUT -> inodes.toChange(id).extents.cut(in.getLong(), in.getLong());
                case SET_ATTRIBUTE ->
                    inodes.toChange(id).attributes.put(RawText.readTerminated(in), Inode.readValue(in));
                case REMOVE_ATTRIBUTE -> inodes.toChange(id).attributes.remove(RawText.readTerminated(in));
                default -> throw new SystemError(SystemError.EIO);
            }
        }
    }

    private Struct step(int kind, Inode subject) {
        return steps.u8(kind).u64(subject.metadata.id());
    }
}
