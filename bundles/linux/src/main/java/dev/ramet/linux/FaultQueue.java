package dev.ramet.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A userfaultfd that another process has sent over a socket. One thread reads it, blocking in the kernel, and allocates
 * nothing for that. Any thread may {@link #stop} it.
 */
public final class FaultQueue implements AutoCloseable {
    public static final int EVENT_BYTES = 32;

    /** The low byte of an event's first word. */
    public static final int PAGE_FAULT = 0x12;

    public static final int REMOVE = 0x15;

    /** A flag in a fault's second word; the third is its address. A removal has its start and end there. */
    public static final long MINOR = 4;

    private static final int UNIX = 1;
    private static final int STREAM_CLOSED_ON_EXEC = 1 | 0x80000;
    private static final int DESCRIPTORS_CLOSED_ON_EXEC = 0x40000000;
    private static final int NO_SIGNAL = 0x4000;
    private static final int BOTH_WAYS = 2;
    private static final int MAX_HANDSHAKE_BYTES = 4096;
    private static final int ONE_DESCRIPTOR_BYTES = 20;
    private static final short READABLE = 1;

    private final Arena arena = Arena.ofAuto();
    private final MemorySegment state = Libc.newCallState(arena);
    private final MemorySegment polled = arena.allocate(2L * Long.BYTES, Long.BYTES);
    private final Libc.Descriptor socket;
    private Libc.@Nullable Descriptor faults;
    private boolean closed;

    public FaultQueue(Path path) throws IOException {
        socket = Libc.descriptor(Libc.syscall(Libc.SYS_SOCKET, UNIX, STREAM_CLOSED_ON_EXEC, 0, 0), "make a socket");
        try (Libc.Descriptor file = Libc.open(path, Libc.O_PATH | Libc.O_NOFOLLOW)) {
            MemorySegment address = arena.allocate(110, Short.BYTES);
            address.set(ValueLayout.JAVA_SHORT, 0, (short) UNIX);
            address.setString(Short.BYTES, file.path().toString());
            Libc.check(
                    Libc.syscall(Libc.SYS_CONNECT, socket.number(), address.address(), address.byteSize(), 0),
                    "connect to " + path);
        } catch (IOException e) {
            socket.close();
            throw e;
        }
    }

    /** Waits for the descriptor, and returns the text that came with it; empty if the connection ends first. */
    public Optional<String> receiveHandshake() throws IOException {
        MemorySegment text = arena.allocate(MAX_HANDSHAKE_BYTES);
        MemorySegment control = arena.allocate(ONE_DESCRIPTOR_BYTES, Long.BYTES);
        MemorySegment data = arena.allocateFrom(JAVA_LONG, text.address(), text.byteSize());
        MemorySegment message =
                arena.allocateFrom(JAVA_LONG, 0, 0, data.address(), 1, control.address(), control.byteSize(), 0);
        long length;
        do {
            length = Libc.syscall(Libc.SYS_RECVMSG, socket.number(), message.address(), DESCRIPTORS_CLOSED_ON_EXEC, 0);
        } while (length == -Libc.EINTR);
        if (length <= 0 || control.get(JAVA_LONG, 0) != ONE_DESCRIPTOR_BYTES) {
            return Optional.empty();
        }
        faults = new Libc.Descriptor(control.get(JAVA_INT, 16));
        if (!Files.readSymbolicLink(faults.path()).toString().equals("anon_inode:[userfaultfd]")) {
            throw new IOException("the VMM sent something other than a userfaultfd");
        }
        polled.set(JAVA_LONG, 0, faults.number() | (long) READABLE << 32);
        polled.set(JAVA_LONG, Long.BYTES, socket.number() | (long) READABLE << 32);
        return Optional.of(new String(text.asSlice(0, length).toArray(ValueLayout.JAVA_BYTE), UTF_8));
    }

    /** Waits for an event, for ever if the time is negative. Returns false once the connection has ended. */
    public boolean await(int millis) {
        Libc.syscall(state, Libc.SYS_POLL, polled.address(), 2, millis, 0);
        return polled.getAtIndex(ValueLayout.JAVA_SHORT, 7) == 0
                && (polled.getAtIndex(ValueLayout.JAVA_SHORT, 3) & ~READABLE) == 0;
    }

    /** Reads the events that wait, and returns their number. */
    public int read(long address, int maxEvents) {
        return (int) Math.max(
                        0,
                        Libc.syscall(
                                state,
                                Libc.SYS_READ,
                                requireNonNull(faults).number(),
                                address,
                                (long) maxEvents * EVENT_BYTES,
                                0))
                / EVENT_BYTES;
    }

    /** For one thread, until this is closed. */
    public PageFiller newFiller() {
        return new PageFiller(requireNonNull(faults));
    }

    /** Tells the other end why the VM must go. */
    public synchronized void abort(String reason) {
        if (!closed) {
            MemorySegment text = arena.allocateFrom(reason);
            Libc.syscall(Libc.SYS_SENDTO, socket.number(), text.address(), text.byteSize() - 1, NO_SIGNAL);
        }
    }

    /** Ends the connection, and so the reader's wait. */
    public synchronized void stop() {
        if (!closed) {
            Libc.syscall(Libc.SYS_SHUTDOWN, socket.number(), BOTH_WAYS, 0, 0);
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        socket.close();
        if (faults != null) {
            faults.close();
        }
    }
}
