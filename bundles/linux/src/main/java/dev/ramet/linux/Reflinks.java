package dev.ramet.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;

/** Files that share extents, as on btrfs and XFS. */
public final class Reflinks {
    private static final long FICLONE = 0x40049409L;
    private static final long FIEMAP = 0xC020660BL;
    private static final int HEAD_BYTES = 32;
    private static final int EXTENT_BYTES = 56;
    private static final int EXTENTS_AT_ONCE = 1024;
    private static final int FLUSH_FIRST = 1;

    /** Unknown, not yet allocated, compressed, or stored in the inode: its place says nothing. */
    private static final int PLACELESS = 0x2 | 0x4 | 0x8 | 0x200;

    private Reflinks() {}

    /** Receives a stretch of a file. The place is on the device, or negative if there is none to compare. */
    public interface ExtentConsumer {
        void accept(long place, long bytes);
    }

    /** Makes a new file that shares all of the source. Returns false, having made nothing, if the file system cannot. */
    private static boolean tryCopy(Path source, Path target) throws IOException {
        Files.createFile(target);
        try (Libc.Descriptor from = Libc.open(source, Libc.O_RDONLY);
                Libc.Descriptor to = Libc.open(target, Libc.O_WRONLY)) {
            if (Libc.syscall(Calls.IOCTL, to.number(), FICLONE, from.number(), 0) == 0) {
                return true;
            }
        }
        Files.delete(target);
        return false;
    }

    /** Shares the source where it can, and else copies it sparsely. Returns whether it shared. */
    public static boolean copy(Path source, Path target) throws IOException {
        boolean shared = tryCopy(source, target);
        if (!shared) {
            SparseFiles.copy(source, target);
        }
        return shared;
    }

    public static synchronized boolean workIn(Path folder) throws IOException {
        // With fixed names, a trial clears away what a crash has left of the last.
        Path source = folder.resolve(".reflink");
        Path target = folder.resolve(".reflink.copy");
        try {
            Files.deleteIfExists(target);
            return tryCopy(Files.write(source, new byte[SparseFiles.PAGE_BYTES]), target);
        } finally {
            Files.deleteIfExists(target);
            Files.deleteIfExists(source);
        }
    }

    /** On a file system that does not tell, the whole file is one extent with no place. */
    public static void forEachExtent(Path file, ExtentConsumer consumer) throws IOException {
        try (Libc.Descriptor descriptor = Libc.open(file, Libc.O_RDONLY);
                Arena arena = Arena.ofConfined()) {
            MemorySegment map = arena.allocate(HEAD_BYTES + (long) EXTENTS_AT_ONCE * EXTENT_BYTES, Long.BYTES);
            long start = 0;
            int count;
            do {
                map.set(JAVA_LONG, 0, start);
                map.set(JAVA_LONG, 8, Long.MAX_VALUE - start);
                map.set(JAVA_INT, 16, FLUSH_FIRST);
                map.set(JAVA_INT, 24, EXTENTS_AT_ONCE);
                if (Libc.syscall(Calls.IOCTL, descriptor.number(), FIEMAP, map.address(), 0) < 0) {
                    consumer.accept(-1, Libc.allocatedBytes(descriptor));
                    return;
                }
                count = map.get(JAVA_INT, 20);
                for (int index = 0; index < count; index++) {
                    MemorySegment extent = map.asSlice(HEAD_BYTES + (long) index * EXTENT_BYTES);
                    long bytes = extent.get(JAVA_LONG, 16);
                    consumer.accept((extent.get(JAVA_INT, 40) & PLACELESS) == 0 ? extent.get(JAVA_LONG, 8) : -1, bytes);
                    start = extent.get(JAVA_LONG, 0) + bytes;
                }
            } while (count == EXTENTS_AT_ONCE);
        }
    }
}
