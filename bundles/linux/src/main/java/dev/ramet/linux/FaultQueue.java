package dev.ramet.linux;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.newsclub.net.unix.AFUNIXSocket;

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

    private static final Logger LOG = System.getLogger(FaultQueue.class.getName());
    private static final int MAX_HANDSHAKE_BYTES = 4096;
    private static final short READABLE = 1;

    private final Arena arena = Arena.ofAuto();
    private final MemorySegment state = Libc.newCallState(arena);
    private final MemorySegment polled = arena.allocate(2L * Long.BYTES, Long.BYTES);
    private final MemorySegment timeout = arena.allocate(2L * Long.BYTES, Long.BYTES);
    private final AFUNIXSocket socket;
    private Libc.@Nullable Descriptor faults;

    public FaultQueue(Path path) throws IOException {
        socket = UnixSockets.connectForDescriptors(path);
    }

    /** Waits for the descriptor, and returns the text that came with it; empty if the connection ends first. */
    public Optional<String> receiveHandshake() throws IOException {
        byte[] text = new byte[MAX_HANDSHAKE_BYTES];
        int length;
        try {
            length = socket.getInputStream().read(text);
        } catch (SocketException e) {
            // The VMM has gone with the connection unread, or this was stopped.
            return Optional.empty();
        }
        faults = length <= 0 ? null : UnixSockets.takeDescriptor(socket).orElse(null);
        if (faults == null) {
            return Optional.empty();
        }
        if (!Files.readSymbolicLink(faults.path()).toString().equals("anon_inode:[userfaultfd]")) {
            throw new IOException("the VMM sent something other than a userfaultfd");
        }
        polled.set(JAVA_LONG, 0, faults.number() | (long) READABLE << 32);
        polled.set(JAVA_LONG, Long.BYTES, UnixSockets.numberOf(socket.getFileDescriptor()) | (long) READABLE << 32);
        return Optional.of(new String(text, 0, length, UTF_8));
    }

    /** Waits for an event, for ever if the time is negative. Returns false once the connection has ended. */
    public boolean await(int millis) {
        timeout.set(JAVA_LONG, 0, millis / 1000);
        timeout.set(JAVA_LONG, Long.BYTES, millis % 1000 * 1_000_000L);
        Libc.syscall(state, Calls.PPOLL, polled.address(), 2, millis < 0 ? 0 : timeout.address(), 0);
        return polled.getAtIndex(ValueLayout.JAVA_SHORT, 7) == 0
                && (polled.getAtIndex(ValueLayout.JAVA_SHORT, 3) & ~READABLE) == 0;
    }

    /** Reads the events that wait, and returns their number. */
    public int read(long address, int maxEvents) {
        return (int) Math.max(
                        0,
                        Libc.syscall(
                                state,
                                Calls.READ,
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
    public void abort(String reason) {
        unlessGone(() -> socket.getOutputStream().write(reason.getBytes(UTF_8)));
    }

    /** Ends the connection, and so the reader's wait. */
    public void stop() {
        // The methods of the socket itself do nothing on JDK 25.
        unlessGone(() -> socket.getChannel().shutdownInput().shutdownOutput());
    }

    @Override
    public synchronized void close() {
        unlessGone(socket::close);
        if (faults != null) {
            faults.close();
        }
    }

    private interface SocketCall {
        void make() throws IOException;
    }

    private synchronized void unlessGone(SocketCall call) {
        try {
            call.make();
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "the connection to the VMM has ended already", e);
        }
    }
}
