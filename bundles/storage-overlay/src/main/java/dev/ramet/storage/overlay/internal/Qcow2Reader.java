package dev.ramet.storage.overlay.internal;

import dev.ramet.linux.PageUpdates;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Lays a qcow2 layer over a raw file. A layer may have come from anywhere, so only plain ones like Ramet's are taken. */
final class Qcow2Reader {
    private static final long OFFSET = 0x00FF_FFFF_FFFF_FE00L;
    private static final long COMPRESSED = 1L << 62;
    private static final long READS_AS_ZEROS = 1;
    private static final int ENTRIES = Qcow2.CLUSTER / Long.BYTES;

    private Qcow2Reader() {}

    static void apply(Path layer, Path raw, long diskBytes) throws IOException {
        try (FileChannel in = FileChannel.open(layer);
                PageUpdates out = new PageUpdates(raw)) {
            ByteBuffer header = read(in, 0, Qcow2.HEADER_BYTES);
            int tables = Math.toIntExact(Math.ceilDiv(diskBytes, (long) ENTRIES * Qcow2.CLUSTER));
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
                for (long at = (long) table * ENTRIES * Qcow2.CLUSTER;
                        entries.hasRemaining() && at < diskBytes;
                        at += Qcow2.CLUSTER) {
                    long entry = entries.getLong();
                    if ((entry & COMPRESSED) != 0 || ((entry & OFFSET) != 0 && --clustersLeft < 0)) {
                        throw new IOException(layer.getFileName() + " is compressed or damaged");
                    } else if ((entry & READS_AS_ZEROS) != 0) {
                        out.zero(at, Qcow2.CLUSTER);
                    } else if ((entry & OFFSET) != 0) {
                        out.write(at, read(in, entry & OFFSET, Qcow2.CLUSTER));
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
