package dev.ramet.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.newsclub.net.unix.AFUNIXSocket;

/** A descriptor that can be sent to another process. */
public final class Passable implements AutoCloseable {

    private static final int SHUT_WR = 1;
    private static final int MSG_NOSIGNAL = 0x4000;
    private static final long TUNATTACHFILTER = 0x401054D5;
    private static final long TUNDETACHFILTER = 0x401054D6;
    private static final short BPF_RETURN = 6;

    private final Libc.Descriptor descriptor;

    Passable(Libc.Descriptor descriptor) {
        this.descriptor = descriptor;
    }

    public static Passable toRead(Path file) throws IOException {
        return new Passable(Libc.open(file, Libc.O_RDONLY));
    }

    public static Passable toWrite(Path newFile) throws IOException {
        return new Passable(Libc.open(Files.createFile(newFile), Libc.O_WRONLY));
    }

    /**
     * Sends a request with these descriptors attached, ends its own side of the stream, and returns the start of the answer.
     *
     * @throws java.net.SocketTimeoutException if the peer is silent for that long
     */
    public static byte[] exchange(Path socket, byte[] request, List<Passable> attached, Duration timeout, int maxBytes)
            throws IOException {
        try (AFUNIXSocket peer = UnixSockets.connectForDescriptors(socket)) {
            peer.setSoTimeout(Math.clamp(timeout.toMillis(), 1, Integer.MAX_VALUE));
            int number = UnixSockets.numberOf(peer.getFileDescriptor());
            sendByte(number, request[0], attached);
            peer.getOutputStream().write(request, 1, request.length - 1);
            Libc.call(Calls.SHUTDOWN, number, SHUT_WR);
            return peer.getInputStream().readNBytes(maxBytes);
        }
    }

    private static void sendByte(int socket, byte value, List<Passable> attached) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            long controlBytes = 16 + 4L * attached.size();
            MemorySegment control = arena.allocate(controlBytes + 4, 8);
            control.set(JAVA_LONG, 0, controlBytes);
            control.set(JAVA_INT, 8, /* SOL_SOCKET */ 1);
            control.set(JAVA_INT, 12, /* SCM_RIGHTS */ 1);
            for (int index = 0; index < attached.size(); index++) {
                control.setAtIndex(
                        JAVA_INT, 4L + index, attached.get(index).descriptor.number());
            }
            MemorySegment first = arena.allocateFrom(
                    JAVA_LONG, arena.allocateFrom(ValueLayout.JAVA_BYTE, value).address(), 1);
            MemorySegment header = arena.allocateFrom(
                    JAVA_LONG, 0, 0, first.address(), 1, control.address(), attached.isEmpty() ? 0 : controlBytes, 0);
            Libc.call(Calls.SENDMSG, socket, header, MSG_NOSIGNAL);
        }
    }

    /** For a tap: whether it drops the frames that are on their way to its reader. */
    public void dropFrames(boolean drop) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            // A filter of one instruction, which returns zero.
            MemorySegment filter = arena.allocate(8, 8);
            filter.set(JAVA_SHORT, 0, BPF_RETURN);
            MemorySegment program = arena.allocateFrom(JAVA_LONG, 1, filter.address());
            Libc.call(Calls.IOCTL, descriptor.number(), drop ? TUNATTACHFILTER : TUNDETACHFILTER, program);
        }
    }

    @Override
    public void close() {
        descriptor.close();
    }
}
