package dev.ramet.linux;

import static java.util.Objects.requireNonNull;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.newsclub.net.unix.AFUNIXDatagramSocket;
import org.newsclub.net.unix.AFUNIXSocket;
import org.newsclub.net.unix.AFUNIXSocketAddress;
import org.newsclub.net.unix.AFUNIXSocketExtensions;
import org.newsclub.net.unix.FileDescriptorCast;

/**
 * Unix sockets at paths of any length. An address holds 108 bytes, so the place is named through a descriptor. Streams are the
 * JDK's, which park a virtual thread where junixsocket's would block its carrier. Datagrams and descriptors are junixsocket's.
 */
public final class UnixSockets {
    private static final int BACKLOG = 1024;
    static final int ANCILLARY_BYTES = 64;
    private static final int F_DUPFD_CLOEXEC = 1030;
    private static final int SIOCOUTQ = 0x5411;
    private static final Duration SEND_TIMEOUT = Duration.ofSeconds(5);

    private UnixSockets() {}

    /** Follows no symbolic link in the last part, which a VMM may have planted to lead the daemon to another socket. */
    public static SocketChannel connect(Path socket) throws IOException {
        try (Libc.Descriptor file = Libc.open(socket, Libc.O_PATH | Calls.O_NOFOLLOW)) {
            return SocketChannel.open(UnixDomainSocketAddress.of(file.path()));
        }
    }

    /** Sends one datagram, and waits for a while if the receiver's queue is full. */
    public static void send(Path socket, byte[] message) throws IOException {
        try (AFUNIXDatagramSocket connection = connectDatagrams(socket, SEND_TIMEOUT)) {
            connection.getChannel().write(ByteBuffer.wrap(message));
        }
    }

    static AFUNIXDatagramSocket connectDatagrams(Path socket, Duration timeout) throws IOException {
        AFUNIXDatagramSocket connection = AFUNIXDatagramSocket.newInstance();
        try (Libc.Descriptor file = Libc.open(socket, Libc.O_PATH | Calls.O_NOFOLLOW)) {
            connection.connect(AFUNIXSocketAddress.of(file.path()));
            connection.setSoTimeout((int) timeout.toMillis());
            return connection;
        } catch (IOException e) {
            connection.close();
            throw e;
        }
    }

    /** A connection on which descriptors can arrive, one with each message. */
    static AFUNIXSocket connectForDescriptors(Path socket) throws IOException {
        // AFUNIXSocket.connectTo would leave a refused socket open until it is collected.
        AFUNIXSocket connection = AFUNIXSocket.newInstance();
        try (Libc.Descriptor file = Libc.open(socket, Libc.O_PATH | Calls.O_NOFOLLOW)) {
            connection.connect(AFUNIXSocketAddress.of(file.path()));
            connection.ensureAncillaryReceiveBufferSize(ANCILLARY_BYTES);
            return connection;
        } catch (IOException e) {
            connection.close();
            throw e;
        }
    }

    /** The caller's own copy of the descriptor that came with the last read. Empty unless exactly one did. */
    static Optional<Libc.Descriptor> takeDescriptor(AFUNIXSocketExtensions connection) throws IOException {
        FileDescriptor[] received = connection.getReceivedFileDescriptors();
        if (received == null || received.length != 1) {
            return Optional.empty();
        }
        try (FileInputStream _ = new FileInputStream(received[0])) {
            return Optional.of(Libc.descriptor(
                    Libc.syscall(Calls.FCNTL, numberOf(received[0]), F_DUPFD_CLOEXEC, 0, 0), "keep a descriptor"));
        }
    }

    static int numberOf(FileDescriptor descriptor) throws IOException {
        return FileDescriptorCast.using(descriptor).as(Integer.class);
    }

    /** Whether the peer has read all that was written. The JVM must export {@code sun.nio.ch}. */
    public static boolean isDrained(SocketChannel socket) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            Object descriptor = Class.forName("sun.nio.ch.SelChImpl", false, null)
                    .getMethod("getFDVal")
                    .invoke(socket);
            MemorySegment unread = arena.allocate(ValueLayout.JAVA_INT);
            Libc.call(Calls.IOCTL, descriptor, SIOCOUTQ, unread);
            return unread.get(ValueLayout.JAVA_INT, 0) == 0;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("the JVM needs --add-exports java.base/sun.nio.ch=ALL-UNNAMED", e);
        }
    }

    /** Listens at the path, replacing what is there. */
    public static ServerSocketChannel listen(Path socket) throws IOException {
        Files.deleteIfExists(socket);
        try (Libc.Descriptor folder = Libc.open(requireNonNull(socket.getParent()), Libc.O_PATH)) {
            ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
            try {
                return server.bind(UnixDomainSocketAddress.of(folder.path() + "/" + socket.getFileName()), BACKLOG);
            } catch (IOException e) {
                server.close();
                throw e;
            }
        }
    }
}
