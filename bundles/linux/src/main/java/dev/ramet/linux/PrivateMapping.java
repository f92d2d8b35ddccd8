package dev.ramet.linux;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A private memory mapping in another process of this user, which must be standing still while it is read.
 *
 * @param backing the file that has the pages which the process has not written, or null if those are zeros
 */
public record PrivateMapping(
        long pid, long address, long bytes, @Nullable Path backing) {
    private static final int PAGE = SparseFiles.PAGE_BYTES;
    private static final long PRESENT = 1L << 63;
    private static final long SWAPPED = 1L << 62;
    private static final long FILE_PAGE = 1L << 61;

    /** Writes its content to a new sparse file, touching only pages that the process wrote or the backing holds. */
    public void copyTo(Path target) throws IOException {
        BitSet written = writtenPages();
        try (FileChannel out = SparseFiles.create(target, bytes);
                FileChannel memory = FileChannel.open(Path.of("/proc/" + pid + "/mem"))) {
            if (backing != null) {
                SparseFiles.forEachRun(backing, (offset, pages) -> writeExcept(written, out, offset, pages));
            }
            byte[] buffer = new byte[SparseFiles.BUFFER_BYTES];
            for (int first = written.nextSetBit(0); first >= 0; ) {
                int end = written.nextClearBit(first);
                SparseFiles.forEachRun(
                        memory,
                        address,
                        (long) first * PAGE,
                        (long) end * PAGE,
                        buffer,
                        (offset, pages) -> SparseFiles.write(out, offset, pages));
                first = written.nextSetBit(end);
            }
        }
    }

    /**
     * Brings a copy of the backing up to date, writing only the pages that differ from the backing's.
     *
     * @param offset where the mapping starts, in the backing and the copy
     * @return the bytes that were stored
     */
    public long update(PageUpdates copy, long offset) throws IOException {
        byte[] before = new byte[SparseFiles.BUFFER_BYTES];
        AtomicLong stored = new AtomicLong();
        try (FileChannel base = FileChannel.open(requireNonNull(backing))) {
            forEachWritten((at, pages) -> {
                byte[] now = pages.array();
                int start = pages.arrayOffset();
                int length = pages.remaining();
                SparseFiles.read(base, offset + at, ByteBuffer.wrap(before, 0, length));
                int changedFrom = 0;
                for (int page = 0; page <= length; page += PAGE) {
                    if (page == length
                            || Arrays.equals(now, start + page, start + page + PAGE, before, page, page + PAGE)) {
                        stored.addAndGet(copy.write(
                                offset + at + changedFrom,
                                ByteBuffer.wrap(now, start + changedFrom, page - changedFrom)));
                        changedFrom = page + PAGE;
                    }
                }
            });
        }
        return stored.get();
    }

    /** Visits the pages that the process has written, in order, those of zeros too. */
    public void forEachWritten(SparseFiles.RunConsumer consumer) throws IOException {
        BitSet written = writtenPages();
        byte[] buffer = new byte[SparseFiles.BUFFER_BYTES];
        try (FileChannel memory = FileChannel.open(Path.of("/proc/" + pid + "/mem"))) {
            for (int first = written.nextSetBit(0); first >= 0; ) {
                int count = 1;
                while (count < buffer.length / PAGE && written.get(first + count)) {
                    count++;
                }
                ByteBuffer pages = ByteBuffer.wrap(buffer, 0, count * PAGE);
                SparseFiles.read(memory, address + (long) first * PAGE, pages);
                consumer.accept((long) first * PAGE, pages.flip());
                first = written.nextSetBit(first + count);
            }
        }
    }

    private static void writeExcept(BitSet skipped, FileChannel out, long offset, ByteBuffer pages) throws IOException {
        int count = pages.remaining() / PAGE;
        BitSet skip = skipped.get((int) (offset / PAGE), (int) (offset / PAGE) + count);
        for (int first = skip.nextClearBit(0); first < count; ) {
            int next = skip.nextSetBit(first);
            int end = next < 0 ? count : next;
            SparseFiles.write(out, offset + (long) first * PAGE, pages.slice(first * PAGE, (end - first) * PAGE));
            first = skip.nextClearBit(end);
        }
    }

    private BitSet writtenPages() throws IOException {
        int pages = Math.toIntExact(bytes / PAGE);
        BitSet written = new BitSet(pages);
        ByteBuffer entries = ByteBuffer.allocate(SparseFiles.BUFFER_BYTES).order(ByteOrder.nativeOrder());
        try (FileChannel pagemap = FileChannel.open(Path.of("/proc/" + pid + "/pagemap"))) {
            for (int page = 0; page < pages; ) {
                entries.clear().limit(Math.min(entries.capacity() / Long.BYTES, pages - page) * Long.BYTES);
                SparseFiles.read(pagemap, (address / PAGE + page) * Long.BYTES, entries);
                for (entries.flip(); entries.hasRemaining(); page++) {
                    long entry = entries.getLong();
                    written.set(page, (entry & (PRESENT | SWAPPED)) != 0 && (entry & FILE_PAGE) == 0);
                }
            }
        }
        return written;
    }
}
