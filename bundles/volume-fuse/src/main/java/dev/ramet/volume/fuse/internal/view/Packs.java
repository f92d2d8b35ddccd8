package dev.ramet.volume.fuse.internal.view;

import dev.ramet.api.volume.ShareCapturing;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SystemError;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;

/** Reads the files that hold a tree's bytes and inodes. A pack never changes, so trees share it by hard links. */
final class Packs implements AutoCloseable {
    /** No inode is larger, and no read. */
    private static final int MAX_READ_BYTES = 128 << 20;

    private final Path folder;
    private final Map<Long, OpenFile> open = new HashMap<>();

    Packs(Path folder) {
        this.folder = folder;
    }

    static String nameOf(long pack) {
        return ShareCapturing.FILE_PREFIX + HexFormat.of().toHexDigits(pack);
    }

    byte[] read(Extents.Place place) throws SystemError {
        if (place.length() < 0 || place.length() > MAX_READ_BYTES) {
            throw new SystemError(SystemError.EIO);
        }
        byte[] bytes = file(place.pack()).read(place.offset(), (int) place.length());
        if (bytes.length < place.length()) {
            throw new SystemError(SystemError.EIO);
        }
        return bytes;
    }

    /** Lays what the extents hold over the bytes of a file from this position on. */
    void fill(byte[] bytes, long position, Extents extents) throws SystemError {
        for (Extents.Extent extent : extents.within(position, position + bytes.length)) {
            byte[] part = read(extent.place());
            System.arraycopy(part, 0, bytes, (int) (extent.start() - position), part.length);
        }
    }

    Inode inode(Extents.Place place) throws SystemError {
        try {
            return Inode.read(ByteBuffer.wrap(read(place)).order(ByteOrder.LITTLE_ENDIAN));
        } catch (BufferUnderflowException | IllegalArgumentException e) {
            throw new SystemError(SystemError.EIO);
        }
    }

    @Override
    public void close() {
        open.values().forEach(OpenFile::close);
    }

    private OpenFile file(long pack) throws SystemError {
        OpenFile file = open.get(pack);
        if (file == null) {
            try {
                file = OpenFile.open(folder.resolve(nameOf(pack)), OpenFile.READ);
            } catch (SystemError e) {
                // To the guest, that would mean that its own file is missing.
                throw e.number() == SystemError.ENOENT ? new SystemError(SystemError.EIO) : e;
            }
            open.put(pack, file);
        }
        return file;
    }
}
