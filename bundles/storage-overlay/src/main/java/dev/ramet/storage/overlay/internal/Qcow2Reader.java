package dev.ramet.storage.overlay.internal;

import dev.ramet.linux.PageUpdates;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Reads a qcow2 layer. A layer may have come from anywhere, so only plain ones like Ramet's are taken. */
final class Qcow2Reader {
    private static final long OFFSET = 0x00FF_FFFF_FFFF_FE00L;
    private static final long COMPRESSED = 1L << 62;

    private Qcow2Reader() {}

    /** What a layer has for one cluster of the disk. */
    record Content(FileChannel layer, long entry) {
        boolean isZeros() {
            return (entry & Qcow2.READS_AS_ZEROS) != 0;
        }

        ByteBuffer read() throws IOException {
            return Qcow2Reader.read(layer, entry & OFFSET, Qcow2.CLUSTER);
        }
    }

    interface ClusterVisitor {
        void visit(int index, Content content) throws IOException;
    }

    /** Lays a layer over a raw file. */
    static void apply(Path layer, Path raw, long diskBytes) throws IOException {
        try (PageUpdates out = new PageUpdates(raw)) {
            forEachCluster(layer, diskBytes, (index, content) -> {
                if (content.isZeros()) {
                    out.zero((long) index * Qcow2.CLUSTER, Qcow2.CLUSTER);
                } else {
                    out.write((long) index * Qcow2.CLUSTER, content.read());
                }
            });
        }
    }

    /** Passes over the clusters that the layer leaves to those below it. */
    static void forEachCluster(Path layer, long diskBytes, ClusterVisitor visitor) throws IOException {
        try (FileChannel in = FileChannel.open(layer)) {
            ByteBuffer header = read(in, 0, Qcow2.HEADER_BYTES);
            int tables = Qcow2.l1Entries(diskBytes);
            if (header.getInt(0) != Qcow2.MAGIC
                    || header.getInt(20) != Qcow2.CLUSTER_BITS
                    || header.getLong(24) != diskBytes
                    || header.getInt(32) != 0
                    || header.getInt(36) < tables
                    || header.getLong(72) != 0) {
                throw new IOException(layer.getFileName() + " is not a layer of this disk");
            }
            ByteBuffer directory = read(in, header.getLong(40) & OFFSET, tables * Long.BYTES);
            // Clusters that are used twice would let a small layer fill the host's disk.
            long clustersLeft = Math.ceilDiv(in.size(), Qcow2.CLUSTER);
            for (int table = 0; table < tables; table++) {
                long place = directory.getLong(table * Long.BYTES) & OFFSET;
                ByteBuffer entries = read(in, place, place == 0 ? 0 : Qcow2.CLUSTER);
                for (int index = table * Qcow2.TABLE_ENTRIES;
                        entries.hasRemaining() && (long) index * Qcow2.CLUSTER < diskBytes;
                        index++) {
                    long entry = entries.getLong();
                    if ((entry & COMPRESSED) != 0 || ((entry & OFFSET) != 0 && --clustersLeft < 0)) {
                        throw new IOException(layer.getFileName() + " is compressed or damaged");
                    } else if ((entry & (OFFSET | Qcow2.READS_AS_ZEROS)) != 0) {
                        visitor.visit(index, new Content(in, entry));
                    }
                }
            }
        }
    }

    /** What lies past the end of the file is zeros. */
    private static ByteBuffer read(FileChannel in, long position, int bytes) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(bytes);
        while (buffer.hasRemaining() && in.read(buffer, position + buffer.position()) > 0) {
            // The condition reads.
        }
        return buffer.clear();
    }
}
