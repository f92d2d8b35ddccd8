package dev.ramet.volume.fuse.internal.view;

import dev.ramet.api.volume.ShareCapturing;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SystemError;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** A capture's index, which says where in the packs each inode is. It is searched on disk, so opening it costs next to nothing. */
final class Tree implements AutoCloseable {
    static final String FILE = ShareCapturing.FILE_PREFIX + "index";
    static final int MAGIC = 0x544D4152;
    static final int VERSION = 1;

    /** The device of the folders that no host had. */
    static final long OWN_DEVICE = -1;

    /** The folder that leads to each share's files. No guest sees it. */
    static final long TOP = Metadata.idOf(OWN_DEVICE, 1);

    private static final int HEAD_BYTES = 28;
    private static final int ROW_BYTES = Long.BYTES + Extents.Place.BYTES;
    private static final int MAX_PACKS = 256;

    /** Above the inode numbers that are in use. */
    final long freeInode;

    /** How many bytes of each pack this tree uses. */
    final Map<Long, Long> usedBytes = new HashMap<>();

    final long count;
    private final OpenFile index;

    Tree(Path folder) throws IOException {
        index = OpenFile.open(folder.resolve(FILE), OpenFile.READ);
        try (Undo undo = new Undo()) {
            undo.add(index);
            ByteBuffer head = read(0, HEAD_BYTES);
            if (head.getInt() != MAGIC) {
                throw new IOException("its captured folders are damaged");
            }
            if (head.getInt() > VERSION) {
                throw new IOException("its captured folders have a newer format; upgrade Ramet");
            }
            freeInode = head.getLong();
            count = head.getLong();
            ByteBuffer packs = read(HEAD_BYTES + count * ROW_BYTES, Math.clamp(head.getInt(), 0, MAX_PACKS) * 16);
            while (packs.hasRemaining()) {
                usedBytes.put(packs.getLong(), packs.getLong());
            }
            undo.keep();
        }
    }

    /** The name in {@link #TOP} of the folder for a share's open files that have no name. */
    static String orphansOf(String key) {
        return key + ".orphans";
    }

    Optional<Extents.Place> find(long id) throws SystemError {
        for (long low = 0, high = count; low < high; ) {
            long middle = (low + high) >>> 1;
            ByteBuffer row = row(middle);
            long found = row.getLong();
            if (found == id) {
                return Optional.of(Extents.Place.read(row));
            } else if (found < id) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return Optional.empty();
    }

    /** An id and a place. The rows are in the order of their ids. */
    ByteBuffer row(long number) throws SystemError {
        return read(HEAD_BYTES + number * ROW_BYTES, ROW_BYTES);
    }

    @Override
    public void close() {
        index.close();
    }

    private ByteBuffer read(long position, int length) throws SystemError {
        byte[] bytes = index.read(position, length);
        if (bytes.length < length) {
            throw new SystemError(SystemError.EIO);
        }
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
