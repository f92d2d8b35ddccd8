package dev.ramet.core.internal.scrub;

import static java.lang.Integer.toUnsignedLong;
import static java.lang.Short.toUnsignedInt;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;

/** Finds the block groups of an ext2, ext3 or ext4 file system, and the blocks of its files. */
final class Ext4Layout {
    private static final int SUPERBLOCK = 1024;

    /**
     * The incompatible features that leave these structures as they are: filetype, extent, 64bit, mmp, flex_bg,
     * ea_inode, metadata_csum_seed, large_dir, inline_data, encrypt and casefold. A journal that needs recovery is not
     * among them, and nor is meta_bg.
     */
    private static final int KNOWN_FEATURES = 0x3E7C2;

    private static final int FEATURE_64BIT = 0x80;
    private static final int FEATURE_UNINIT_BG = 0x10;
    private static final int FEATURE_BIGALLOC = 0x200;
    private static final int FEATURE_METADATA_CSUM = 0x400;

    private static final int INODES_UNUSED = 1;
    private static final int BLOCKS_UNUSED = 2;

    private static final int HAS_EXTENTS = 0x80000;
    private static final int HAS_INLINE_DATA = 0x10000000;
    private static final short EXTENT_MAGIC = (short) 0xF30A;
    private static final int EXTENT_BYTES = 12;
    private static final int MAX_EXTENT_DEPTH = 5;
    private static final int MAX_WRITTEN_EXTENT = 32768;
    private static final int DIRECT_BLOCKS = 12;

    /**
     * One block group.
     *
     * @param blocks zero if none has ever been used, in which case there is no bitmap
     * @param inodes how many of the first ones have ever been used
     */
    record Group(
            long firstBlock,
            int blocks,
            long blockBitmap,
            long firstInode,
            int inodes,
            long inodeBitmap,
            long inodeTable) {}

    /**
     * Consecutive blocks of a file.
     *
     * @param index that of the first one in the file
     * @param written false for blocks that are set aside: the file reads zeros there, whatever they hold
     */
    record Extent(long index, long block, int count, boolean written) {}

    interface ExtentVisitor {
        void visit(Extent extent) throws IOException;
    }

    final int blockBytes;
    final int inodeBytes;
    final int groups;
    final long firstOrdinaryInode;
    final long journalInode;
    final boolean hasChecksums;

    private final ImageFile image;
    private final BitSet read = new BitSet();
    private final long blocks;
    private final int firstBlock;
    private final int blocksPerGroup;
    private final int inodesPerGroup;
    private final int descriptorBytes;
    private final boolean marksUnused;

    Ext4Layout(ImageFile image) throws IOException {
        this.image = image;
        ByteBuffer superblock = image.read(SUPERBLOCK, SUPERBLOCK);
        int incompatible = superblock.getInt(0x60);
        int readOnlyCompatible = superblock.getInt(0x64);
        if ((incompatible & ~KNOWN_FEATURES) != 0 || (readOnlyCompatible & FEATURE_BIGALLOC) != 0) {
            throw new IOException("its file system needs recovery, or has a feature such as bigalloc or meta_bg");
        }
        boolean wide = (incompatible & FEATURE_64BIT) != 0;
        boolean original = superblock.getInt(0x4C) == 0;
        blocks = toUnsignedLong(superblock.getInt(0x4)) | (wide ? (long) superblock.getInt(0x150) << 32 : 0);
        firstBlock = superblock.getInt(0x14);
        blockBytes = SUPERBLOCK << Math.clamp(superblock.getInt(0x18), 0, 3);
        blocksPerGroup = superblock.getInt(0x20);
        inodesPerGroup = superblock.getInt(0x28);
        firstOrdinaryInode = original ? 11 : toUnsignedLong(superblock.getInt(0x54));
        inodeBytes = original ? 128 : toUnsignedInt(superblock.getShort(0x58));
        journalInode = toUnsignedLong(superblock.getInt(0xE0));
        descriptorBytes = wide ? toUnsignedInt(superblock.getShort(0xFE)) : 32;
        hasChecksums = (readOnlyCompatible & FEATURE_METADATA_CSUM) != 0;
        marksUnused = hasChecksums || (readOnlyCompatible & FEATURE_UNINIT_BG) != 0;
        require(blockBytes <= 4096 && blocks > 1 && blocks <= Math.min(image.size / blockBytes, Integer.MAX_VALUE));
        require((firstBlock == 0 || firstBlock == 1) && blocksPerGroup >= 256 && blocksPerGroup <= 8 * blockBytes);
        require(inodesPerGroup > 0 && inodesPerGroup <= 8 * blockBytes);
        require(inodeBytes >= 128 && blockBytes % inodeBytes == 0 && descriptorBytes >= (wide ? 64 : 32));
        groups = (int) Math.ceilDiv(blocks - firstBlock, blocksPerGroup);
    }

    Group group(int number) throws IOException {
        long table = (SUPERBLOCK / blockBytes + 1L) * blockBytes;
        ByteBuffer descriptor = image.read(table + (long) number * descriptorBytes, descriptorBytes);
        int flags = marksUnused ? descriptor.getShort(0x12) : 0;
        int neverUsed = marksUnused ? toUnsignedInt(descriptor.getShort(0x1C)) : 0;
        long first = firstBlock + (long) number * blocksPerGroup;
        return new Group(
                first,
                (flags & BLOCKS_UNUSED) != 0 ? 0 : (int) Math.min(blocksPerGroup, blocks - first),
                toUnsignedLong(descriptor.getInt(0x0)),
                1 + (long) number * inodesPerGroup,
                (flags & INODES_UNUSED) != 0 ? 0 : inodesPerGroup - neverUsed,
                toUnsignedLong(descriptor.getInt(0x4)),
                toUnsignedLong(descriptor.getInt(0x8)));
    }

    /** Each block has one use, so reading one twice means a loop, which could go on for ever. */
    ByteBuffer readOnce(long block) throws IOException {
        require(block > 0 && block < blocks && !read.get((int) block));
        read.set((int) block);
        return image.read(block * blockBytes, blockBytes);
    }

    void forEachExtent(ByteBuffer inode, ExtentVisitor visitor) throws IOException {
        int flags = inode.getInt(0x20);
        ByteBuffer map = inode.slice(0x28, 60).order(inode.order());
        if ((flags & HAS_EXTENTS) != 0) {
            visitExtents(map, MAX_EXTENT_DEPTH, visitor);
        } else if ((flags & HAS_INLINE_DATA) == 0) {
            long index = 0;
            for (int slot = 0; slot < map.limit() / Integer.BYTES; slot++) {
                int depth = Math.max(0, slot - DIRECT_BLOCKS + 1);
                index = visitIndirect(map.getInt(slot * Integer.BYTES), depth, index, visitor);
            }
        }
    }

    private void visitExtents(ByteBuffer node, int maxDepth, ExtentVisitor visitor) throws IOException {
        int count = toUnsignedInt(node.getShort(2));
        int depth = toUnsignedInt(node.getShort(6));
        require(node.getShort(0) == EXTENT_MAGIC && depth <= maxDepth && count < node.limit() / EXTENT_BYTES);
        for (int at = EXTENT_BYTES; count > 0; count--, at += EXTENT_BYTES) {
            if (depth > 0) {
                visitExtents(readOnce(toUnsignedLong(node.getInt(at + 4))), depth - 1, visitor);
                continue;
            }
            int length = toUnsignedInt(node.getShort(at + 4));
            boolean written = length <= MAX_WRITTEN_EXTENT;
            visitor.visit(new Extent(
                    toUnsignedLong(node.getInt(at)),
                    toUnsignedLong(node.getInt(at + 8)),
                    written ? length : length - MAX_WRITTEN_EXTENT,
                    written));
        }
    }

    /** Returns the index of the file's next block. */
    private long visitIndirect(int block, int depth, long index, ExtentVisitor visitor) throws IOException {
        if (block != 0 && depth == 0) {
            visitor.visit(new Extent(index, toUnsignedLong(block), 1, true));
        } else if (block != 0) {
            long next = index;
            for (ByteBuffer map = readOnce(toUnsignedLong(block)); map.hasRemaining(); ) {
                next = visitIndirect(map.getInt(), depth - 1, next, visitor);
            }
        }
        return index + Math.powExact((long) blockBytes / Integer.BYTES, depth);
    }

    static void require(boolean sound) throws IOException {
        if (!sound) {
            throw new IOException("its file system is damaged");
        }
    }
}
