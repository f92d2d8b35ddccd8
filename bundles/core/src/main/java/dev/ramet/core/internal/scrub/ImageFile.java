package dev.ramet.core.internal.scrub;

import dev.ramet.linux.PageUpdates;
import dev.ramet.linux.SparseFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.BitSet;

/** A sparse copy of a disk or of memory. The guest chose every offset, so each is checked. */
final class ImageFile implements AutoCloseable {
    private static final int PAGE = SparseFiles.PAGE_BYTES;

    /** Punching a hole takes longer than writing fewer zeros than this. */
    private static final int MIN_HOLE_BYTES = 64 << 10;

    private static final int MAX_HOLE_BYTES = 16 << 20;

    final long size;
    private final BitSet dataPages;
    private final FileChannel channel;
    private final PageUpdates holes;

    ImageFile(Path file) throws IOException {
        dataPages = SparseFiles.dataPages(file);
        channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE);
        try {
            size = channel.size();
            holes = new PageUpdates(file);
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    /** The buffer is little-endian. */
    ByteBuffer read(long offset, int bytes) throws IOException {
        requireInside(offset, bytes);
        ByteBuffer buffer = ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
        while (buffer.hasRemaining() && channel.read(buffer, offset + buffer.position()) > 0) {
            // The condition reads.
        }
        return buffer.clear();
    }

    /** Replaces bytes that were not all zeros. */
    void write(long offset, ByteBuffer bytes) throws IOException {
        requireInside(offset, bytes.remaining());
        SparseFiles.write(channel, offset, bytes);
    }

    void zero(long offset, long bytes) throws IOException {
        requireInside(offset, bytes);
        if (bytes == 0) {
            return;
        }
        long firstPage = offset / PAGE;
        BitSet pages = dataPages.get((int) firstPage, (int) Math.ceilDiv(offset + bytes, PAGE));
        for (int page = pages.nextSetBit(0); page >= 0; ) {
            int end = Math.min(pages.nextClearBit(page), page + MAX_HOLE_BYTES / PAGE);
            long from = Math.max(offset, (firstPage + page) * PAGE);
            int length = (int) (Math.min(offset + bytes, (firstPage + end) * PAGE) - from);
            if (length < MIN_HOLE_BYTES) {
                write(from, ByteBuffer.allocate(length));
            } else {
                holes.zero(from, length);
            }
            page = pages.nextSetBit(end);
        }
    }

    @Override
    public void close() throws IOException {
        try (channel) {
            holes.close();
        }
    }

    private void requireInside(long offset, long bytes) throws IOException {
        if (offset < 0 || bytes < 0 || offset > size - bytes) {
            throw new IOException("it points outside itself");
        }
    }
}
