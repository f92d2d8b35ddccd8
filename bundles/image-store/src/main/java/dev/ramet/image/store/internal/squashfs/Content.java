package dev.ramet.image.store.internal.squashfs;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.BitSet;

/**
 * A file's bytes in the image. Blocks of zeros are left out.
 *
 * @param holes by the number of the block
 */
record Content(long start, long size, long storedBytes, BitSet holes) {
    static final int BLOCK_BITS = 17;
    static final int BLOCK_BYTES = 1 << BLOCK_BITS;
    private static final int UNCOMPRESSED = 1 << 24;
    private static final byte[] ZEROS = new byte[BLOCK_BYTES];

    /** The buffer holds a block. */
    static Content write(InputStream in, long size, byte[] buffer, Fields image) throws IOException {
        long start = image.position();
        BitSet holes = new BitSet();
        for (int block = 0; block < Math.ceilDiv(size, BLOCK_BYTES); block++) {
            int length = lengthOf(block, size);
            if (in.readNBytes(buffer, 0, length) < length) {
                throw new EOFException("a file is cut short");
            }
            if (Arrays.equals(buffer, 0, length, ZEROS, 0, length)) {
                holes.set(block);
            } else {
                image.bytes(buffer, length);
            }
        }
        return new Content(start, size, image.position() - start, holes);
    }

    /** Some programs take a file with no blocks for one with no content, so it is never all of it. */
    long sparseBytes() {
        return Math.max(0, size - Math.max(1, storedBytes));
    }

    void listBlocks(Fields inode) throws IOException {
        for (int block = 0; block < Math.ceilDiv(size, BLOCK_BYTES); block++) {
            inode.u32(holes.get(block) ? 0 : UNCOMPRESSED | lengthOf(block, size));
        }
    }

    private static int lengthOf(int block, long size) {
        return (int) Math.min(BLOCK_BYTES, size - (long) block * BLOCK_BYTES);
    }
}
