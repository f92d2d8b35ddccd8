package dev.ramet.core.internal.scrub;

import static java.lang.Short.toUnsignedInt;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.zip.CRC32C;

/**
 * Zeroes the bytes of a frozen or unmounted ext4 file system that belong to no file. Nothing moves, so a guest that has
 * it mounted notices nothing; {@code e2fsck} would move things, and would run on the host with a guest's input.
 */
public final class Ext4Scrubber {
    private static final int MAGIC_OFFSET = 0x438;
    private static final short MAGIC = (short) 0xEF53;
    private static final int TYPE = 0xF000;
    private static final int DIRECTORY = 0x4000;
    private static final int REGULAR_FILE = 0x8000;
    private static final int IS_ENCRYPTED = 0x800;
    private static final int IS_INDEXED = 0x1000;
    private static final int ENTRY_HEADER_BYTES = 8;
    private static final int CHECKSUM_ENTRY_BYTES = 12;
    private static final int JOURNAL_START = 0x1C;

    /** What becomes of files that were deleted while a process had them open. */
    public enum OpenFiles {
        KEEP,
        /** For a disk that travels without its processes. */
        ZERO
    }

    private final ImageFile image;
    private final Ext4Layout layout;
    private final OpenFiles openFiles;

    private Ext4Scrubber(ImageFile image, OpenFiles openFiles) throws IOException {
        this.image = image;
        this.openFiles = openFiles;
        layout = new Ext4Layout(image);
    }

    public static boolean holdsExt4(Path rawFile) throws IOException {
        try (FileChannel in = FileChannel.open(rawFile)) {
            ByteBuffer magic = ByteBuffer.allocate(Short.BYTES).order(ByteOrder.LITTLE_ENDIAN);
            return in.read(magic, MAGIC_OFFSET) == Short.BYTES && magic.getShort(0) == MAGIC;
        }
    }

    public static void scrub(Path rawFile, OpenFiles openFiles) throws IOException {
        try (ImageFile image = new ImageFile(rawFile)) {
            Ext4Scrubber scrubber = new Ext4Scrubber(image, openFiles);
            for (int number = 0; number < scrubber.layout.groups; number++) {
                Ext4Layout.Group group = scrubber.layout.group(number);
                scrubber.zeroFreeBlocks(group);
                scrubber.scrubInodes(group);
            }
        }
    }

    private void zeroFreeBlocks(Ext4Layout.Group group) throws IOException {
        if (group.blocks() == 0) {
            return;
        }
        BitSet free = BitSet.valueOf(layout.readOnce(group.blockBitmap())).get(0, group.blocks());
        free.flip(0, group.blocks());
        for (int first = free.nextSetBit(0); first >= 0; ) {
            int end = free.nextClearBit(first);
            zeroBlocks(group.firstBlock() + first, end - first);
            first = free.nextSetBit(end);
        }
    }

    /** A free inode still has its attributes, and with inline data its content. */
    private void scrubInodes(Ext4Layout.Group group) throws IOException {
        if (group.inodes() <= 0) {
            return;
        }
        BitSet used = BitSet.valueOf(layout.readOnce(group.inodeBitmap()));
        int perBlock = layout.blockBytes / layout.inodeBytes;
        for (int first = 0; first < group.inodes(); first += perBlock) {
            long block = group.inodeTable() + first / perBlock;
            ByteBuffer inodes = layout.readOnce(block);
            for (int slot = 0; slot < perBlock; slot++) {
                int at = slot * layout.inodeBytes;
                if (used.get(first + slot)) {
                    scrubFile(
                            group.firstInode() + first + slot,
                            inodes.slice(at, layout.inodeBytes).order(ByteOrder.LITTLE_ENDIAN));
                } else {
                    image.zero(block * layout.blockBytes + at, layout.inodeBytes);
                }
            }
        }
    }

    private void scrubFile(long number, ByteBuffer inode) throws IOException {
        int type = inode.getShort(0) & TYPE;
        int flags = inode.getInt(0x20);
        boolean deleted = inode.getShort(0x1A) == 0;
        if (number == layout.journalInode) {
            layout.forEachExtent(inode, this::zeroJournal);
        } else if (type == DIRECTORY && (flags & IS_ENCRYPTED) == 0) {
            layout.forEachExtent(inode, extent -> scrubDirectory(extent, (flags & IS_INDEXED) != 0));
        } else if (type == REGULAR_FILE && number >= layout.firstOrdinaryInode) {
            layout.forEachExtent(inode, extent -> {
                if (!extent.written() || (deleted && openFiles == OpenFiles.ZERO)) {
                    zeroBlocks(extent.block(), extent.count());
                }
            });
        }
    }

    /** Its first block stays, and must say that the rest has been applied. */
    private void zeroJournal(Ext4Layout.Extent extent) throws IOException {
        int kept = extent.index() == 0 ? 1 : 0;
        if (kept > 0 && layout.readOnce(extent.block()).getInt(JOURNAL_START) != 0) {
            throw new IOException("its file system needs recovery");
        }
        zeroBlocks(extent.block() + kept, extent.count() - kept);
    }

    private void scrubDirectory(Ext4Layout.Extent extent, boolean indexed) throws IOException {
        int end = layout.blockBytes - (layout.hasChecksums ? CHECKSUM_ENTRY_BYTES : 0);
        for (int offset = 0; offset < extent.count(); offset++) {
            ByteBuffer block = layout.readOnce(extent.block() + offset);
            if (indexed && (extent.index() + offset == 0 || isIndexNode(block))) {
                continue;
            }
            ByteBuffer clean = withNamesAlone(block, end);
            if (clean.equals(block)) {
                continue;
            }
            if (layout.hasChecksums) {
                // A CRC is linear, so the change gives the new checksum, whatever the old one was seeded with.
                int place = layout.blockBytes - Integer.BYTES;
                clean.putInt(place, block.getInt(place) ^ crc(block, end) ^ crc(clean, end));
            }
            image.write((extent.block() + offset) * layout.blockBytes, clean);
        }
    }

    /** An inner node of the hash tree poses as one unused entry, and then says how many pointers fit in it. */
    private boolean isIndexNode(ByteBuffer block) {
        int pointers = (layout.blockBytes - ENTRY_HEADER_BYTES) / Long.BYTES - (layout.hasChecksums ? 1 : 0);
        return block.getInt(0) == 0 && block.getShort(4) == layout.blockBytes && block.getShort(8) == pointers;
    }

    /** An entry grows over the deleted ones that follow it, and over the old places of those that were moved. */
    private static ByteBuffer withNamesAlone(ByteBuffer block, int end) throws IOException {
        ByteBuffer clean = ByteBuffer.allocate(block.limit()).order(block.order());
        for (int at = 0; at < end; ) {
            Ext4Layout.require(at + ENTRY_HEADER_BYTES <= end);
            int next = at + toUnsignedInt(block.getShort(at + 4));
            int nameEnd = at + ENTRY_HEADER_BYTES + (block.getInt(at) == 0 ? 0 : Byte.toUnsignedInt(block.get(at + 6)));
            Ext4Layout.require(nameEnd <= next && next <= end);
            clean.put(at, block, at, nameEnd - at);
            at = next;
        }
        return clean.put(end, block, end, block.limit() - end);
    }

    private void zeroBlocks(long first, int count) throws IOException {
        image.zero(first * layout.blockBytes, (long) count * layout.blockBytes);
    }

    private static int crc(ByteBuffer bytes, int length) {
        CRC32C crc = new CRC32C();
        crc.update(bytes.slice(0, length));
        return (int) crc.getValue();
    }
}
