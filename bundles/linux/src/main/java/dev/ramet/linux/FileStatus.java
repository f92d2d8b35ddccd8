package dev.ramet.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/**
 * What {@code statx} tells of a file.
 *
 * @param born zero where the file system does not say
 * @param node the device that a device node stands for, in the kernel's 32-bit form
 */
public record FileStatus(
        long device,
        long inode,
        int mode,
        int links,
        int user,
        int group,
        long size,
        long blocks,
        int node,
        Time accessed,
        Time modified,
        Time changed,
        Time born) {
    public static final int TYPE = 0170000;
    public static final int FIFO = 0010000;
    public static final int CHARACTER_DEVICE = 0020000;
    public static final int FOLDER = 0040000;
    public static final int BLOCK_DEVICE = 0060000;
    public static final int REGULAR = 0100000;
    public static final int LINK = 0120000;
    public static final int SOCKET = 0140000;
    public static final int SETUID = 04000;
    public static final int SETGID = 02000;

    static final int BYTES = 256;
    private static final int HAS_BIRTH = 0x800;

    /** As the kernel has it: any number of seconds will do. */
    public record Time(long seconds, int nanos) {
        public static final Time NOW = new Time(0, (1 << 30) - 1);
        public static final Time UNCHANGED = new Time(0, (1 << 30) - 2);
    }

    public int type() {
        return mode & TYPE;
    }

    /** Stands for the content: it is another after any change that moves the file's times. It is never zero. */
    public long stamp() {
        long stamp = inode;
        for (long part : new long[] {size, modified.seconds, modified.nanos, changed.seconds, changed.nanos}) {
            stamp = Long.rotateLeft(stamp * 0x9E3779B97F4A7C15L, 29) ^ part;
        }
        return stamp == 0 ? 1 : stamp;
    }

    static FileStatus read(MemorySegment raw) {
        int major = raw.get(JAVA_INT, 128);
        int minor = raw.get(JAVA_INT, 132);
        return new FileStatus(
                raw.get(JAVA_LONG, 136),
                raw.get(JAVA_LONG, 32),
                Short.toUnsignedInt(raw.get(ValueLayout.JAVA_SHORT, 28)),
                raw.get(JAVA_INT, 16),
                raw.get(JAVA_INT, 20),
                raw.get(JAVA_INT, 24),
                raw.get(JAVA_LONG, 40),
                raw.get(JAVA_LONG, 48),
                (minor & 0xFF) | major << 8 | (minor & ~0xFF) << 12,
                time(raw, 64),
                time(raw, 112),
                time(raw, 96),
                (raw.get(JAVA_INT, 0) & HAS_BIRTH) == 0 ? new Time(0, 0) : time(raw, 80));
    }

    private static Time time(MemorySegment raw, int offset) {
        return new Time(raw.get(JAVA_LONG, offset), raw.get(JAVA_INT, offset + 8L));
    }
}
