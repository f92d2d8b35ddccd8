package dev.ramet.storage.overlay.internal;

import dev.ramet.linux.SparseFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes an empty qcow2 version 3 layer. Running {@code qemu-img} for it would cost a tenth of a clone's time. */
final class Qcow2 {
    static final int MAGIC = 0x514649FB;
    static final int CLUSTER_BITS = 16;
    static final int CLUSTER = 1 << CLUSTER_BITS;
    private static final long BYTES_PER_L1_ENTRY = (long) CLUSTER * (CLUSTER / Long.BYTES);
    private static final int REFCOUNT_ORDER = 4;
    static final int HEADER_BYTES = 104;
    private static final long REFCOUNT_TABLE = CLUSTER;
    private static final long REFCOUNT_BLOCK = 2L * CLUSTER;
    private static final long L1_TABLE = 3L * CLUSTER;

    private Qcow2() {}

    /** The header names no backing file: the hypervisor is told the whole chain, so layers can be linked anywhere. */
    static void createEmpty(Path file, long diskBytes) throws IOException {
        int l1Entries = Math.toIntExact(Math.ceilDiv(diskBytes, BYTES_PER_L1_ENTRY));
        int clusters = 3 + Math.ceilDiv(l1Entries * Long.BYTES, CLUSTER);
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES)
                .putInt(0, MAGIC)
                .putInt(4, 3)
                .putInt(20, CLUSTER_BITS)
                .putLong(24, diskBytes)
                .putInt(36, l1Entries)
                .putLong(40, L1_TABLE)
                .putLong(48, REFCOUNT_TABLE)
                .putInt(56, 1)
                .putInt(96, REFCOUNT_ORDER)
                .putInt(100, HEADER_BYTES);
        ByteBuffer refcounts = ByteBuffer.allocate(clusters * Short.BYTES);
        while (refcounts.hasRemaining()) {
            refcounts.putShort((short) 1);
        }
        Files.deleteIfExists(file);
        try (FileChannel out = SparseFiles.create(file, (long) clusters * CLUSTER)) {
            SparseFiles.write(out, 0, header);
            SparseFiles.write(
                    out, REFCOUNT_TABLE, ByteBuffer.allocate(Long.BYTES).putLong(0, REFCOUNT_BLOCK));
            SparseFiles.write(out, REFCOUNT_BLOCK, refcounts.flip());
        }
    }
}
