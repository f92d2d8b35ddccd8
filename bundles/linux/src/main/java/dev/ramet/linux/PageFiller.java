package dev.ramet.linux;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * Puts pages into memory that a userfaultfd watches. It belongs to one thread, and allocates nothing. Each call returns
 * the bytes that it did, which may be fewer than were asked for, or a negated error number.
 */
public final class PageFiller {
    /** A removal is under way. */
    public static final long TRY_AGAIN = -11;

    /** The first page is already there. */
    public static final long PRESENT = -17;

    /** The memory is no longer watched. */
    public static final long UNWATCHED = -2;

    /** Its process has ended. */
    public static final long GONE = -3;

    private static final long COPY = 0xC028AA03L;
    private static final long ZERO = 0xC020AA04L;
    private static final long CONTINUE = 0xC020AA07L;
    private static final long WAKE = 0x8010AA02L;
    private static final long UNREGISTER = 0x8010AA01L;
    private static final long DO_NOT_WAKE = 1;

    private final Arena arena = Arena.ofAuto();
    private final MemorySegment state = Libc.newCallState(arena);
    private final MemorySegment request = arena.allocate(JAVA_LONG, 5);
    private final int faults;

    PageFiller(Libc.Descriptor faults) {
        this.faults = faults.number();
    }

    public long copy(long address, long source, long bytes, boolean wake) {
        request.setAtIndex(JAVA_LONG, 0, address);
        request.setAtIndex(JAVA_LONG, 1, source);
        return fill(COPY, 2, bytes, wake);
    }

    /** Maps the kernel's one page of zeros. Not for huge pages. */
    public long zero(long address, long bytes, boolean wake) {
        request.setAtIndex(JAVA_LONG, 0, address);
        return fill(ZERO, 1, bytes, wake);
    }

    /** Maps the pages of the file that is behind the memory. */
    public long share(long address, long bytes, boolean wake) {
        request.setAtIndex(JAVA_LONG, 0, address);
        return fill(CONTINUE, 1, bytes, wake);
    }

    /** Lets threads that wait here try again. */
    public void wake(long address, long bytes) {
        onRange(WAKE, address, bytes);
    }

    /** From now on the kernel gives zeros for what is missing. */
    public void unwatch(long address, long bytes) {
        onRange(UNREGISTER, address, bytes);
    }

    public static String describe(long error) {
        return Libc.describe((int) -error);
    }

    private long fill(long operation, int lengthAt, long bytes, boolean wake) {
        request.setAtIndex(JAVA_LONG, lengthAt, bytes);
        request.setAtIndex(JAVA_LONG, lengthAt + 1L, wake ? 0 : DO_NOT_WAKE);
        request.setAtIndex(JAVA_LONG, lengthAt + 2L, 0);
        long result = Libc.syscall(state, Calls.IOCTL, faults, operation, request.address(), 0);
        long done = request.getAtIndex(JAVA_LONG, lengthAt + 2L);
        return done > 0 ? done : result;
    }

    private void onRange(long operation, long address, long bytes) {
        request.setAtIndex(JAVA_LONG, 0, address);
        request.setAtIndex(JAVA_LONG, 1, bytes);
        Libc.syscall(state, Calls.IOCTL, faults, operation, request.address(), 0);
    }
}
