package dev.ramet.linux;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ramet.support.RawText;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A descriptor, and the calls that work from one. Apart from {@link #open}, none follows a symbolic link. Names are
 * {@link RawText}; where one is taken, the caller sees to it that it has no slash and is not {@code ..}.
 */
public final class OpenFile implements FileHandle {
    public static final int READ = 0;
    public static final int WRITE = 1;
    public static final int READ_WRITE = 2;
    public static final int CREATE = 0100;
    public static final int TRUNCATE = 01000;
    public static final int CREATE_NEW = 0300;
    /** Only to name the file, which is not opened: safe for devices, pipes and links. */
    public static final int PATH = Libc.O_PATH;

    public static final int SEEK_DATA = 3;
    public static final int SEEK_HOLE = 4;
    public static final int RENAME_NO_REPLACE = 1;
    public static final int RENAME_EXCHANGE = 2;

    private static final int CLOSE_ON_EXEC = 0x80000;
    private static final int NON_BLOCKING = 04000;
    private static final int CURRENT_FOLDER = -100;
    private static final int NO_FOLLOW = 0x100;
    private static final int REMOVE_FOLDER = 0x200;
    private static final int FOLLOW = 0x400;
    private static final int EMPTY_PATH = 0x1000;
    private static final long BENEATH_WITHOUT_LINKS = 0x08 | 0x04;
    private static final int BASICS_AND_BIRTH = 0xFFF;
    private static final int APPEND = 0x10;
    private static final int MAX_PATH_BYTES = 4096;
    private static final int MAX_ATTRIBUTE_BYTES = 65536;

    private final int number;
    private boolean closed;

    /** How a file, or a range of it, is held. */
    public enum Lock {
        SHARED(0, 1),
        EXCLUSIVE(1, 2),
        NONE(2, 8);

        /** As {@code fcntl} has it. */
        public final int type;

        private final int operation;

        Lock(int type, int operation) {
            this.type = type;
            this.operation = operation;
        }

        public static Lock ofType(int type) throws SystemError {
            return Stream.of(values())
                    .filter(lock -> lock.type == type)
                    .findFirst()
                    .orElseThrow(() -> new SystemError(SystemError.EINVAL));
        }
    }

    /** Both ends are included. */
    public record Range(Lock lock, long first, long last) {
        /** The parts of this that lie outside the other. */
        public Stream<Range> without(Range cut) {
            Stream.Builder<Range> rest = Stream.builder();
            if (first < cut.first) {
                rest.add(new Range(lock, first, Math.min(last, cut.first - 1)));
            }
            if (last > cut.last) {
                rest.add(new Range(lock, Math.max(first, cut.last + 1), last));
            }
            return rest.build();
        }

        /** Whether two owners cannot have these at once. */
        public boolean excludes(Range other) {
            return first <= other.last
                    && other.first <= last
                    && lock != Lock.NONE
                    && other.lock != Lock.NONE
                    && (lock == Lock.EXCLUSIVE || other.lock == Lock.EXCLUSIVE);
        }
    }

    /**
     * One entry of a folder.
     *
     * @param next the position after it
     * @param type a mode's type, or zero if the file system does not say
     */
    public record Entry(String name, long inode, long next, int type) {}

    /** What {@code statfs} tells. */
    public record Space(
            long type,
            long blockBytes,
            long blocks,
            long free,
            long available,
            long inodes,
            long freeInodes,
            long maxName) {}

    OpenFile(long number) {
        this.number = (int) number;
    }

    public static OpenFile open(Path path, int flags) throws SystemError {
        return new OpenFile(
                Libc.call(Calls.OPENAT, CURRENT_FOLDER, path.toString(), flags | CLOSE_ON_EXEC | NON_BLOCKING, 0));
    }

    @Override
    public OpenFile below(String path, int flags, int mode) throws SystemError {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment how = arena.allocateFrom(
                    JAVA_LONG, flags | CLOSE_ON_EXEC | Calls.O_NOFOLLOW, mode, BENEATH_WITHOUT_LINKS);
            return new OpenFile(Libc.call(Calls.OPENAT2, number, path, how, how.byteSize()));
        }
    }

    @Override
    public OpenFile reopen(int flags) throws SystemError {
        return open(path(), flags);
    }

    /** A name for it, while it is open. */
    public Path path() {
        return Path.of(self());
    }

    @Override
    public FileStatus status() throws SystemError {
        return status("");
    }

    @Override
    public FileStatus status(String name) throws SystemError {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment raw = arena.allocate(FileStatus.BYTES, Long.BYTES);
            Libc.call(Calls.STATX, number, name, NO_FOLLOW | EMPTY_PATH, BASICS_AND_BIRTH, raw);
            return FileStatus.read(raw);
        }
    }

    @Override
    public Space space() throws SystemError {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment raw = arena.allocate(JAVA_LONG, 15);
            Libc.call(Calls.FSTATFS, number, raw);
            long[] words = raw.toArray(JAVA_LONG);
            return new Space(words[0], words[9], words[2], words[3], words[4], words[5], words[6], words[8]);
        }
    }

    @Override
    public void makeFolder(String name, int mode) throws SystemError {
        Libc.call(Calls.MKDIRAT, number, name, mode);
    }

    @Override
    public void makeNode(String name, int mode, int device) throws SystemError {
        Libc.call(Calls.MKNODAT, number, name, mode, Integer.toUnsignedLong(device));
    }

    @Override
    public void makeSymbolicLink(String name, String target) throws SystemError {
        Libc.call(Calls.SYMLINKAT, target, number, name);
    }

    @Override
    public void makeHardLink(String name, FileHandle file) throws SystemError {
        Libc.call(Calls.LINKAT, CURRENT_FOLDER, ((OpenFile) file).self(), number, name, FOLLOW);
    }

    @Override
    public void remove(String name, boolean isFolder) throws SystemError {
        Libc.call(Calls.UNLINKAT, number, name, isFolder ? REMOVE_FOLDER : 0);
    }

    @Override
    public void rename(String name, FileHandle folder, String newName, int flags) throws SystemError {
        Libc.call(Calls.RENAMEAT2, number, name, ((OpenFile) folder).number, newName, flags);
    }

    @Override
    public List<Entry> entries(long position, int bytes) throws SystemError {
        seek(position, 0);
        ByteBuffer raw = ByteBuffer.wrap(fill(bytes, buffer -> Libc.call(Calls.GETDENTS64, number, buffer, bytes)))
                .order(ByteOrder.nativeOrder());
        List<Entry> entries = new ArrayList<>();
        for (int at = 0; at < raw.limit(); at += raw.getShort(at + 16)) {
            entries.add(new Entry(
                    RawText.readTerminated(raw.position(at + 19)),
                    raw.getLong(at),
                    raw.getLong(at + 8),
                    raw.get(at + 18) << 12));
        }
        return entries;
    }

    @Override
    public byte[] linkTarget() throws SystemError {
        return fill(MAX_PATH_BYTES, buffer -> Libc.call(Calls.READLINKAT, number, "", buffer, MAX_PATH_BYTES));
    }

    @Override
    public void setMode(int mode) throws SystemError {
        Libc.call(Calls.FCHMODAT, CURRENT_FOLDER, self(), mode);
    }

    @Override
    public void setOwner(int user, int group) throws SystemError {
        Libc.call(Calls.FCHOWNAT, number, "", user, group, EMPTY_PATH | NO_FOLLOW);
    }

    @Override
    public void setTimes(FileStatus.Time accessed, FileStatus.Time modified) throws SystemError {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment times = arena.allocateFrom(
                    JAVA_LONG, accessed.seconds(), accessed.nanos(), modified.seconds(), modified.nanos());
            Libc.call(Calls.UTIMENSAT, CURRENT_FOLDER, self(), times, 0);
        }
    }

    @Override
    public byte[] attribute(String name, int maxBytes) throws SystemError {
        int size = Math.min(maxBytes, MAX_ATTRIBUTE_BYTES);
        return fill(size, buffer -> Libc.call(Calls.GETXATTR, self(), name, buffer, size));
    }

    @Override
    public List<String> attributeNames() throws SystemError {
        ByteBuffer raw = ByteBuffer.wrap(
                fill(MAX_ATTRIBUTE_BYTES, buffer -> Libc.call(Calls.LISTXATTR, self(), buffer, MAX_ATTRIBUTE_BYTES)));
        List<String> names = new ArrayList<>();
        while (raw.hasRemaining()) {
            names.add(RawText.readTerminated(raw));
        }
        return names;
    }

    @Override
    public void setAttribute(String name, byte[] value, int flags) throws SystemError {
        try (Arena arena = Arena.ofConfined()) {
            Libc.call(Calls.SETXATTR, self(), name, arena.allocateFrom(JAVA_BYTE, value), value.length, flags);
        }
    }

    @Override
    public void removeAttribute(String name) throws SystemError {
        Libc.call(Calls.REMOVEXATTR, self(), name);
    }

    @Override
    public byte[] read(long position, int bytes) throws SystemError {
        return fill(bytes, buffer -> Libc.call(Calls.PREAD, number, buffer, bytes, position));
    }

    @Override
    public int write(ByteBuffer bytes, long position, boolean atEnd) throws SystemError {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment copy =
                    arena.allocateFrom(JAVA_BYTE, MemorySegment.ofBuffer(bytes), JAVA_BYTE, 0, bytes.remaining());
            MemorySegment vector = arena.allocateFrom(JAVA_LONG, copy.address(), copy.byteSize());
            return (int) Libc.call(Calls.PWRITEV2, number, vector, 1, position, 0, atEnd ? APPEND : 0);
        }
    }

    @Override
    public long seek(long position, int whence) throws SystemError {
        return Libc.call(Calls.LSEEK, number, position, whence);
    }

    @Override
    public void truncate(long size) throws SystemError {
        Libc.call(Calls.FTRUNCATE, number, size);
    }

    @Override
    public void allocate(int mode, long position, long bytes) throws SystemError {
        Libc.call(Calls.FALLOCATE, number, mode, position, bytes);
    }

    @Override
    public void sync(boolean dataOnly) throws SystemError {
        Libc.call(dataOnly ? Calls.FDATASYNC : Calls.FSYNC, number);
    }

    @Override
    public boolean tryFlock(Lock lock) throws SystemError {
        return granted(() -> Libc.call(Calls.FLOCK, number, lock.operation | Calls.LOCK_NB));
    }

    @Override
    public boolean tryLock(Range range) throws SystemError {
        try (Arena arena = Arena.ofConfined()) {
            return granted(() -> Libc.call(Calls.FCNTL, number, Calls.F_OFD_SETLK, describe(range, arena)));
        }
    }

    @Override
    public Range obstacleTo(Range range) throws SystemError {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment raw = describe(range, arena);
            Libc.call(Calls.FCNTL, number, Calls.F_OFD_GETLK, raw);
            long[] words = raw.toArray(JAVA_LONG);
            return new Range(
                    Lock.ofType((short) words[0]), words[1], words[2] == 0 ? Long.MAX_VALUE : words[1] + words[2] - 1);
        }
    }

    @Override
    public void close() {
        if (!closed) {
            closed = true;
            new Libc.Descriptor(number).close();
        }
    }

    int number() {
        return number;
    }

    String self() {
        return "/proc/self/fd/" + number;
    }

    private interface Call {
        long make() throws SystemError;
    }

    private interface Filler {
        long fill(MemorySegment buffer) throws SystemError;
    }

    private static boolean granted(Call call) throws SystemError {
        try {
            return call.make() == 0;
        } catch (SystemError e) {
            if (e.number() == SystemError.EAGAIN) {
                return false;
            }
            throw e;
        }
    }

    private static MemorySegment describe(Range range, Arena arena) {
        long length = range.last() == Long.MAX_VALUE ? 0 : range.last() - range.first() + 1;
        return arena.allocateFrom(JAVA_LONG, range.lock().type, range.first(), length, 0);
    }

    private static byte[] fill(int bytes, Filler filler) throws SystemError {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment buffer = arena.allocate(bytes, Long.BYTES);
            return buffer.asSlice(0, Math.min(bytes, filler.fill(buffer))).toArray(JAVA_BYTE);
        }
    }
}
