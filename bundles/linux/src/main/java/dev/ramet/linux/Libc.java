package dev.ramet.linux;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ramet.support.RawText;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;

/** Calls into the kernel through the C library's {@code syscall}, so that one downcall serves every call. */
@SuppressWarnings("restricted")
final class Libc {

    private static final int STAT_BYTES = 144;
    private static final int STAT_BLOCKS_OFFSET = 64;

    private static final long AT_FDCWD = -100;
    private static final int O_CLOEXEC = 0x80000;
    static final int O_RDONLY = 0;
    static final int O_WRONLY = 1;
    static final int O_PATH = 0x200000;

    private static final Linker LINKER = Linker.nativeLinker();
    private static final StructLayout CALL_STATE = Linker.Option.captureStateLayout();
    private static final long ERRNO_OFFSET = CALL_STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));
    private static final MethodHandle SYSCALL = LINKER.downcallHandle(
            LINKER.defaultLookup().findOrThrow("syscall"),
            FunctionDescriptor.of(
                    JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
            Linker.Option.firstVariadicArg(1),
            Linker.Option.captureCallState("errno"));

    private Libc() {}

    /** An open file. Only its first close counts, since the number may be another file's after that. */
    static final class Descriptor implements AutoCloseable {
        private final int number;
        private final AtomicBoolean open = new AtomicBoolean(true);

        Descriptor(long number) {
            this.number = (int) number;
        }

        int number() {
            return number;
        }

        /** A name by which this process can open it again. */
        Path path() {
            return Path.of("/proc/self/fd/" + number);
        }

        /** A name by which the daemon's children can open it. */
        Path pathForChildren() {
            return Path.of("/proc/" + ProcessHandle.current().pid() + "/fd/" + number);
        }

        @Override
        public void close() {
            if (open.getAndSet(false)) {
                syscall(Calls.CLOSE, number, 0, 0, 0);
            }
        }
    }

    static Descriptor open(Path path, int flags) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            long name = arena.allocateFrom(path.toString()).address();
            return descriptor(syscall(Calls.OPENAT, AT_FDCWD, name, flags | O_CLOEXEC, 0), "open " + path);
        }
    }

    static Descriptor descriptor(long result, String call) throws IOException {
        return new Descriptor(check(result, call));
    }

    /** The new position, or the negated error number. */
    static long lseek(Descriptor file, long offset, int whence) {
        return syscall(Calls.LSEEK, file.number(), offset, whence, 0);
    }

    static long allocatedBytes(Descriptor file) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment stat = arena.allocate(STAT_BYTES, Long.BYTES);
            check(syscall(Calls.FSTAT, file.number(), stat.address(), 0, 0), "fstat");
            return stat.get(JAVA_LONG, STAT_BLOCKS_OFFSET) * 512;
        }
    }

    static long check(long result, String call) throws IOException {
        if (result < 0) {
            throw new IOException(call + ": " + describe((int) -result));
        }
        return result;
    }

    /** Where one thread's calls leave their error numbers. */
    static MemorySegment newCallState(Arena arena) {
        return arena.allocate(CALL_STATE);
    }

    /** The result, or the negated error number. Further arguments are zero. */
    static long syscall(long call, long first, long second, long third, long fourth) {
        try (Arena arena = Arena.ofConfined()) {
            return syscall(newCallState(arena), call, first, second, third, fourth);
        }
    }

    /** The same, allocating nothing. */
    static long syscall(MemorySegment state, long call, long first, long second, long third, long fourth) {
        return syscall(state, call, first, second, third, fourth, 0, 0);
    }

    /** Takes numbers, native segments and texts, and tries again after a signal. */
    static long call(long call, Object... arguments) throws SystemError {
        try (Arena arena = Arena.ofConfined()) {
            long[] words = new long[6];
            for (int index = 0; index < arguments.length; index++) {
                words[index] = switch (arguments[index]) {
                    case String text -> terminated(text, arena).address();
                    case MemorySegment segment -> segment.address();
                    default -> ((Number) arguments[index]).longValue();
                };
            }
            MemorySegment state = newCallState(arena);
            long result;
            do {
                result = syscall(state, call, words[0], words[1], words[2], words[3], words[4], words[5]);
            } while (result == -SystemError.EINTR);
            if (result < 0) {
                throw new SystemError((int) -result);
            }
            return result;
        }
    }

    private static MemorySegment terminated(String text, Arena arena) throws SystemError {
        if (text.indexOf(0) >= 0) {
            throw new SystemError(SystemError.EINVAL);
        }
        byte[] bytes = RawText.encode(text);
        return arena.allocate(bytes.length + 1L).copyFrom(MemorySegment.ofArray(bytes));
    }

    private static long syscall(
            MemorySegment state, long call, long first, long second, long third, long fourth, long fifth, long sixth) {
        try {
            long result = (long) SYSCALL.invokeExact(state, call, first, second, third, fourth, fifth, sixth);
            return result == -1 ? -state.get(JAVA_INT, ERRNO_OFFSET) : result;
        } catch (Throwable e) {
            throw new IllegalStateException("system call " + call + " could not be made", e);
        }
    }

    static String describe(int error) {
        MethodHandle strerror = LINKER.downcallHandle(
                LINKER.defaultLookup().findOrThrow("strerror"), FunctionDescriptor.of(ADDRESS, JAVA_INT));
        try {
            return ((MemorySegment) strerror.invokeExact(error))
                    .reinterpret(Integer.MAX_VALUE)
                    .getString(0);
        } catch (Throwable e) {
            return "error " + error;
        }
    }
}
