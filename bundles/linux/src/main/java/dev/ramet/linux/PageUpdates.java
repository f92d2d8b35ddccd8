package dev.ramet.linux;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** Overwrites pages of a file that exists, leaving a hole for every page of zeros. */
public final class PageUpdates implements AutoCloseable {
    private static final int PUNCH_HOLE_AND_KEEP_SIZE = 3;

    private final FileChannel channel;
    private final Libc.Descriptor descriptor;

    public PageUpdates(Path file) throws IOException {
        descriptor = Libc.open(file, Libc.O_WRONLY);
        try {
            channel = FileChannel.open(file, StandardOpenOption.WRITE);
        } catch (IOException e) {
            descriptor.close();
            throw e;
        }
    }

    /** Takes whole pages, in an array. Returns the bytes that were not zeros. */
    public long write(long offset, ByteBuffer pages) throws IOException {
        long stored = 0;
        int size = pages.remaining();
        for (int start = 0; start < size; ) {
            boolean zeros = SparseFiles.isZero(pages, start);
            int end = start + SparseFiles.PAGE_BYTES;
            while (end < size && SparseFiles.isZero(pages, end) == zeros) {
                end += SparseFiles.PAGE_BYTES;
            }
            if (zeros) {
                zero(offset + start, end - start);
            } else {
                SparseFiles.write(channel, offset + start, pages.slice(pages.position() + start, end - start));
                stored += end - start;
            }
            start = end;
        }
        return stored;
    }

    public void zero(long offset, int bytes) throws IOException {
        if (Libc.syscall(Calls.FALLOCATE, descriptor.number(), PUNCH_HOLE_AND_KEEP_SIZE, offset, bytes) < 0) {
            SparseFiles.write(channel, offset, ByteBuffer.allocate(bytes));
        }
    }

    @Override
    public void close() throws IOException {
        descriptor.close();
        channel.close();
    }
}
