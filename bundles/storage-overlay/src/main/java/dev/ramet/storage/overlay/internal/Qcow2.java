package dev.ramet.storage.overlay.internal;

import dev.ramet.linux.SparseFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes qcow2 version 3 layers. Running {@code qemu-img} for an empty one would cost a tenth of a clone's time. The header
 * names no backing file: the hypervisor is told the whole chain, so layers can be linked anywhere.
 */
final class Qcow2 {
    static final int MAGIC = 0x514649FB;
    static final int CLUSTER_BITS = 16;
    static final int CLUSTER = 1 << CLUSTER_BITS;
    static final int TABLE_ENTRIES = CLUSTER / Long.BYTES;
    static final int HEADER_BYTES = 104;
    static final long READS_AS_ZEROS = 1;
    private static final long HAS_ONE_USER = 1L << 63;
    private static final int REFCOUNT_ORDER = 4;
    private static final int REFCOUNTS_PER_BLOCK = CLUSTER / Short.BYTES;
    private static final long REFCOUNT_TABLE = CLUSTER;
    private static final long L1_TABLE = 2L * CLUSTER;

    private final FileChannel out;
    private final long diskBytes;
    private final int l1Entries;
    private final Map<Integer, ByteBuffer> l2Tables = new HashMap<>();
    private int clusters;

    private Qcow2(FileChannel out, long diskBytes) {
        this.out = out;
        this.diskBytes = diskBytes;
        l1Entries = l1Entries(diskBytes);
        clusters = 2 + Math.ceilDiv(l1Entries, TABLE_ENTRIES);
    }

    static int l1Entries(long diskBytes) {
        return Math.toIntExact(Math.ceilDiv(diskBytes, (long) TABLE_ENTRIES * CLUSTER));
    }

    static void createEmpty(Path file, long diskBytes) throws IOException {
        merge(List.of(), file, diskBytes);
    }

    /** Writes one layer that reads as these do, bottom first. */
    static void merge(List<Path> layers, Path file, long diskBytes) throws IOException {
        Files.deleteIfExists(file);
        try (FileChannel out = SparseFiles.create(file, 0)) {
            Qcow2 merged = new Qcow2(out, diskBytes);
            BitSet covered = new BitSet();
            for (Path layer : layers.reversed()) {
                Qcow2Reader.forEachCluster(layer, diskBytes, (index, content) -> {
                    if (!covered.get(index)) {
                        covered.set(index);
                        merged.map(index, content.isZeros() ? READS_AS_ZEROS : merged.append(content.read()));
                    }
                });
            }
            merged.finish();
        }
    }

    private void map(int index, long entry) {
        l2Tables.computeIfAbsent(index / TABLE_ENTRIES, _ -> ByteBuffer.allocate(CLUSTER))
                .putLong(index % TABLE_ENTRIES * Long.BYTES, entry);
    }

    /** Returns the table entry that points to it. */
    private long append(ByteBuffer cluster) throws IOException {
        long place = (long) clusters++ * CLUSTER;
        SparseFiles.write(out, place, cluster);
        return place | HAS_ONE_USER;
    }

    private void finish() throws IOException {
        for (Map.Entry<Integer, ByteBuffer> table : l2Tables.entrySet()) {
            writeEntry(L1_TABLE, table.getKey(), append(table.getValue()));
        }
        // The blocks of reference counts come last, and count themselves.
        int blocks = Math.ceilDiv(clusters, REFCOUNTS_PER_BLOCK - 1);
        ByteBuffer refcounts = ByteBuffer.allocate((clusters + blocks) * Short.BYTES);
        while (refcounts.hasRemaining()) {
            refcounts.putShort((short) 1);
        }
        SparseFiles.write(out, (long) clusters * CLUSTER, refcounts.flip());
        for (int block = 0; block < blocks; block++) {
            writeEntry(REFCOUNT_TABLE, block, (long) (clusters + block) * CLUSTER);
        }
        SparseFiles.write(
                out,
                0,
                ByteBuffer.allocate(HEADER_BYTES)
                        .putInt(0, MAGIC)
                        .putInt(4, 3)
                        .putInt(20, CLUSTER_BITS)
                        .putLong(24, diskBytes)
                        .putInt(36, l1Entries)
                        .putLong(40, L1_TABLE)
                        .putLong(48, REFCOUNT_TABLE)
                        .putInt(56, 1)
                        .putInt(96, REFCOUNT_ORDER)
                        .putInt(100, HEADER_BYTES));
    }

    private void writeEntry(long table, int index, long entry) throws IOException {
        SparseFiles.write(
                out,
                table + (long) index * Long.BYTES,
                ByteBuffer.allocate(Long.BYTES).putLong(0, entry));
    }
}
