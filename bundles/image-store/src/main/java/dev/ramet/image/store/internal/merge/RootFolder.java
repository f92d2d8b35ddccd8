package dev.ramet.image.store.internal.merge;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.function.IntToLongFunction;

/**
 * Gives a squashfs file the root that the image describes. {@code sqfstar} ignores a tar entry for the root, and version
 * 4.5 also the options for its owner and time. So the tree is written inside one ordinary folder, and the superblock is
 * then pointed at that folder. The file's tables must be uncompressed.
 */
final class RootFolder {
    /** The folder that becomes the root. */
    static final String NAME = "r";

    private static final int SUPERBLOCK_ROOT = 32;
    private static final int SUPERBLOCK_INODE_TABLE = 64;
    private static final int SUPERBLOCK_DIRECTORY_TABLE = 72;

    private static final int BASIC_DIRECTORY = 1;
    private static final int INODE_MODIFIED = 8;
    private static final int INODE_LISTING_BLOCK = 16;
    private static final int INODE_LISTING_OFFSET = 26;

    private static final int LISTING_INODE_BLOCK = 4;
    private static final int LISTING_INODE_OFFSET = 12;
    private static final int LISTING_NAME = 20;

    private static final int BLOCK_HEADER_BYTES = 2;
    private static final int BLOCK_BYTES = 8192;

    private RootFolder() {}

    static void promote(Path squashfs) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(squashfs.toFile(), "rw")) {
            Structure superblock = new Structure(file, at -> at);
            long root = superblock.get(SUPERBLOCK_ROOT, Long.BYTES);
            Structure inode =
                    inTable(file, superblock.get(SUPERBLOCK_INODE_TABLE, Long.BYTES) + (root >>> 16), root & 0xffff);
            Structure listing = inTable(
                    file,
                    superblock.get(SUPERBLOCK_DIRECTORY_TABLE, Long.BYTES)
                            + inode.get(INODE_LISTING_BLOCK, Integer.BYTES),
                    inode.get(INODE_LISTING_OFFSET, Short.BYTES));
            if (inode.get(0, Short.BYTES) != BASIC_DIRECTORY || listing.get(LISTING_NAME, 1) != NAME.charAt(0)) {
                throw new IOException("sqfstar wrote a file system of an unexpected form");
            }
            long folder = (listing.get(LISTING_INODE_BLOCK, Integer.BYTES) << 16)
                    | listing.get(LISTING_INODE_OFFSET, Short.BYTES);
            superblock.put(SUPERBLOCK_ROOT, Long.BYTES, folder);
            // The former root is unreachable now, but its time would make every build of an image differ.
            inode.put(INODE_MODIFIED, Integer.BYTES, 0);
        }
    }

    /** A table is cut into blocks, each with a header, and a structure may run on into the next block. */
    private static Structure inTable(RandomAccessFile file, long block, long offset) {
        return new Structure(file, at -> block + offset + at + BLOCK_HEADER_BYTES * (1 + (offset + at) / BLOCK_BYTES));
    }

    /** Little-endian fields, and the position in the file of each of their bytes. */
    private record Structure(RandomAccessFile file, IntToLongFunction position) {
        long get(int at, int bytes) throws IOException {
            long value = 0;
            for (int i = 0; i < bytes; i++) {
                file.seek(position.applyAsLong(at + i));
                value |= (long) file.readUnsignedByte() << (Byte.SIZE * i);
            }
            return value;
        }

        void put(int at, int bytes, long value) throws IOException {
            for (int i = 0; i < bytes; i++) {
                file.seek(position.applyAsLong(at + i));
                file.write((int) (value >>> (Byte.SIZE * i)));
            }
        }
    }
}
