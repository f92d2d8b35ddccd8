package dev.ramet.linux;

import java.io.EOFException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.BitSet;

/** Reads and writes files that are mostly holes, in time that follows their data and not their size. */
public final class SparseFiles {
    public static final int PAGE_BYTES = 4096;
    static final int BUFFER_BYTES = 256 * 1024;

    private static final byte[] ZERO_PAGE = new byte[PAGE_BYTES];

    private SparseFiles() {}

    /** Receives consecutive pages. The buffer is reused after the call. */
    public interface RunConsumer {
        void accept(long offset, ByteBuffer pages) throws IOException;
    }

    /** The space that a file takes on disk. */
    public static long allocatedBytes(Path file) throws IOException {
        try (Libc.Descriptor descriptor = Libc.open(file, Libc.O_PATH)) {
            return Libc.allocatedBytes(descriptor);
        }
    }

    /** Creates a file of this size that is one hole. */
    public static FileChannel create(Path file, long size) throws IOException {
        FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        try {
            if (size > 0) {
                try (RandomAccessFile sized = new RandomAccessFile(file.toFile(), "rw")) {
                    sized.setLength(size);
                }
            }
            return channel;
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    /** Copies a file, leaving a hole for every page of zeros. */
    public static void copy(Path source, Path target) throws IOException {
        try (FileChannel out = create(target, Files.size(source))) {
            forEachRun(source, (offset, pages) -> write(out, offset, pages));
        }
    }

    /** Visits a file's pages that are not all zeros, in order. The last may be short. */
    public static void forEachRun(Path file, RunConsumer consumer) throws IOException {
        try (FileChannel in = FileChannel.open(file)) {
            byte[] buffer = new byte[BUFFER_BYTES];
            forEachExtent(file, (start, end) -> forEachRun(in, 0, start, end, buffer, consumer));
        }
    }

    /** The pages that are not holes, without reading any. */
    public static BitSet dataPages(Path file) throws IOException {
        BitSet pages = new BitSet();
        forEachExtent(file, (start, end) -> pages.set((int) (start / PAGE_BYTES), (int) Math.ceilDiv(end, PAGE_BYTES)));
        return pages;
    }

    private interface ExtentConsumer {
        void accept(long start, long end) throws IOException;
    }

    private static void forEachExtent(Path file, ExtentConsumer consumer) throws IOException {
        try (Libc.Descriptor descriptor = Libc.open(file, Libc.O_RDONLY)) {
            long size = Files.size(descriptor.path());
            for (long end = 0; end < size; ) {
                long data = Libc.lseek(descriptor, end, OpenFile.SEEK_DATA);
                if (data == -SystemError.ENXIO) {
                    return;
                }
                long start = Libc.check(data, "seek in " + file) / PAGE_BYTES * PAGE_BYTES;
                long hole = Libc.check(Libc.lseek(descriptor, data, OpenFile.SEEK_HOLE), "seek in " + file);
                end = Math.min(size, Math.ceilDiv(hole, PAGE_BYTES) * PAGE_BYTES);
                consumer.accept(start, end);
            }
        }
    }

    /** Whether the page that starts so far into what remains of an array's buffer is all zeros. */
    static boolean isZero(ByteBuffer pages, int start) {
        int from = pages.arrayOffset() + pages.position() + start;
        return Arrays.equals(pages.array(), from, from + PAGE_BYTES, ZERO_PAGE, 0, PAGE_BYTES);
    }

    /** Visits the pages from {@code start} to {@code end}, both counted from {@code origin} in the channel. */
    static void forEachRun(FileChannel in, long origin, long start, long end, byte[] buffer, RunConsumer consumer)
            throws IOException {
        for (long offset = start; offset < end; offset += buffer.length) {
            int length = (int) Math.min(buffer.length, end - offset);
            read(in, origin + offset, ByteBuffer.wrap(buffer, 0, length));
            int runStart = 0;
            for (int page = 0; page < length; page += PAGE_BYTES) {
                int pageEnd = Math.min(length, page + PAGE_BYTES);
                boolean zero = Arrays.equals(buffer, page, pageEnd, ZERO_PAGE, 0, pageEnd - page);
                int runEnd = zero ? page : pageEnd;
                if ((zero || pageEnd == length) && runEnd > runStart) {
                    consumer.accept(
                            offset + runStart,
                            ByteBuffer.wrap(buffer, runStart, runEnd - runStart).slice());
                }
                if (zero) {
                    runStart = pageEnd;
                }
            }
        }
    }

    static void read(FileChannel in, long position, ByteBuffer into) throws IOException {
        while (into.hasRemaining()) {
            if (in.read(into, position + into.position()) < 0) {
                throw new EOFException("the data ends early, at byte " + (position + into.position()));
            }
        }
    }

    /** Writes all that remains in the buffer at this position. */
    public static void write(FileChannel out, long position, ByteBuffer bytes) throws IOException {
        for (long at = position; bytes.hasRemaining(); ) {
            at += out.write(bytes, at);
        }
    }
}
