package dev.ramet.linux;

import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;

/** Advice to the kernel on which parts of a file to hold in memory. It waits for nothing, and may be ignored. */
public final class PageCache {
    private static final int WILL_NEED = 3;
    private static final int DO_NOT_NEED = 4;

    /** Reading a small gap costs less than another request. */
    private static final int BRIDGED_PAGES = 16;

    /** The kernel reads no more than its read-ahead window for one call. */
    private static final int PAGES_AT_ONCE = 32;

    private PageCache() {}

    public static void load(Path file, BitSet pages) throws IOException {
        try (Libc.Descriptor descriptor = Libc.open(file, Libc.O_RDONLY)) {
            for (int first = pages.nextSetBit(0); first >= 0; ) {
                int end = first + 1;
                for (int next = pages.nextSetBit(end);
                        next >= 0 && next - end <= BRIDGED_PAGES && next - first < PAGES_AT_ONCE;
                        next = pages.nextSetBit(end)) {
                    end = next + 1;
                }
                Libc.syscall(
                        Calls.FADVISE,
                        descriptor.number(),
                        (long) first * SparseFiles.PAGE_BYTES,
                        (long) (end - first) * SparseFiles.PAGE_BYTES,
                        WILL_NEED);
                first = pages.nextSetBit(end);
            }
        }
    }

    public static void drop(Path file) throws IOException {
        try (Libc.Descriptor descriptor = Libc.open(file, Libc.O_RDONLY)) {
            Libc.check(
                    Libc.syscall(Calls.FADVISE, descriptor.number(), 0, 0, DO_NOT_NEED),
                    "drop " + file + " from the cache");
        }
    }
}
