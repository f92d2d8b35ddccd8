package dev.ramet.volume.fuse.internal.view;

import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SystemError;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The calls on the bytes of one file of a view, which is locked meanwhile. */
record ViewContent(View view, Opening opening, Inode inode) {
    static final String CAPABILITIES = "security.capability";

    private static final int KEEP_SIZE = 1;
    private static final int PUNCH_HOLE = 2;
    private static final int ZERO_RANGE = 16;
    private static final int BLOCK_BYTES = 512;

    byte[] read(long position, int wanted) throws SystemError {
        ViewFolder.require(position >= 0, SystemError.EINVAL);
        int length = Math.clamp(inode.metadata.size - position, 0, wanted);
        byte[] bytes = hasData() ? data().read(position, length) : new byte[length];
        if (bytes.length < length) {
            bytes = Arrays.copyOf(bytes, length);
        }
        view.packs.fill(bytes, position, inode.extents);
        return bytes;
    }

    int write(ByteBuffer bytes, long position) throws SystemError {
        int written = data().write(bytes, position, false);
        commit(position, position + written, Math.max(inode.metadata.size, position + written));
        return written;
    }

    /** Whatever a crash has left beyond the old end must not show. */
    void truncate(long size) throws SystemError {
        ViewFolder.require(size >= 0, SystemError.EINVAL);
        if (size > inode.metadata.size) {
            data().truncate(inode.metadata.size);
        }
        data().truncate(size);
        commit(size, Long.MAX_VALUE, size);
    }

    void allocate(int mode, long position, long bytes) throws SystemError {
        ViewFolder.require((mode & ~(KEEP_SIZE | PUNCH_HOLE | ZERO_RANGE)) == 0, SystemError.EOPNOTSUPP);
        data().allocate(mode, position, bytes);
        long size = inode.metadata.size;
        commit(
                position,
                (mode & ~KEEP_SIZE) == 0 ? position : position + bytes,
                (mode & KEEP_SIZE) == 0 ? Math.max(size, position + bytes) : size);
    }

    long seek(long position, int whence) throws SystemError {
        long size = inode.metadata.size;
        ViewFolder.require(position >= 0 && position < size, SystemError.ENXIO);
        if (whence == OpenFile.SEEK_DATA) {
            long captured = inode.extents
                    .next(position)
                    .map(extent -> Math.max(position, extent.start()))
                    .orElse(size);
            long found = Math.min(captured, seekInData(position, whence, size));
            ViewFolder.require(found < size, SystemError.ENXIO);
            return found;
        }
        for (long at = position; ; ) {
            long hole = seekInData(at, whence, at);
            at = inode.extents
                    .next(hole)
                    .filter(extent -> extent.start() <= hole)
                    .map(Extents.Extent::end)
                    .orElse(hole);
            if (at == hole) {
                return Math.min(hole, size);
            }
        }
    }

    boolean hasData() {
        return inode.metadata.is(Metadata.HAS_DATA);
    }

    OpenFile data() throws SystemError {
        if (opening.data == null) {
            opening.data = view.openData(inode.metadata);
        }
        return opening.data;
    }

    private long seekInData(long position, int whence, long beyondItsEnd) throws SystemError {
        try {
            return hasData() ? data().seek(position, whence) : beyondItsEnd;
        } catch (SystemError e) {
            ViewFolder.require(e.number() == SystemError.ENXIO, e.number());
            return beyondItsEnd;
        }
    }

    /** The data file now has the truth about this stretch. */
    private void commit(long from, long to, long size) throws SystemError {
        Edit edit = view.edit();
        long replaced = inode.extents.within(from, to).stream()
                .mapToLong(extent -> extent.place().length())
                .sum();
        if (replaced > 0) {
            edit.cut(inode, from, to);
            view.noteCut(inode.metadata.id());
        }
        if (inode.attributes.containsKey(CAPABILITIES)) {
            edit.removeAttribute(inode, CAPABILITIES);
        }
        Metadata metadata = edit.modify(inode);
        metadata.size = size;
        metadata.blocks = data().status().blocks() + Math.ceilDiv(inode.extents.bytes() - replaced, BLOCK_BYTES);
        metadata.flags |= Metadata.HAS_DATA;
        view.commit(edit, edit.hasSteps() || size != inode.metadata.size || !hasData());
    }
}
