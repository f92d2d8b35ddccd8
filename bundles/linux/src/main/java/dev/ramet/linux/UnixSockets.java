package dev.ramet.linux;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** Unix sockets at paths of any length. An address holds 108 bytes, so the place is named through a descriptor. */
public final class UnixSockets {
    private static final int BACKLOG = 1024;
    private static final short AF_UNIX = 1;
    private static final int CLOSING_DATAGRAMS = 2 | 0x80000;
    private static final int SOL_SOCKET = 1;
    private static final int SO_SNDTIMEO = 21;
    private static final int SIOCOUTQ = 0x5411;
    private static final int ADDRESS_BYTES = 110;
    private static final long SEND_SECONDS = 5;

    private UnixSockets() {}

    /** Follows no symbolic link in the last part, which a VMM may have planted to lead the daemon to another socket. */
    public static SocketChannel connect(Path socket) throws IOException {
        try (Libc.Descriptor file = Libc.open(socket, Libc.O_PATH | Libc.O_NOFOLLOW)) {
            return SocketChannel.open(UnixDomainSocketAddress.of(file.path()));
        }
    }

    /** Sends one datagram, and waits for a while if the receiver's queue is full. */
    public static void send(Path socket, byte[] message) throws IOException {
        try (Arena arena = Arena.ofConfined();
                Libc.Descriptor file = Libc.open(socket, Libc.O_PATH | Libc.O_NOFOLLOW);
                Libc.Descriptor own =
                        Libc.descriptor(Libc.call(Libc.SYS_SOCKET, AF_UNIX, CLOSING_DATAGRAMS, 0), "socket")) {
            MemorySegment address = arena.allocate(ADDRESS_BYTES, 2);
            address.set(ValueLayout.JAVA_SHORT, 0, AF_UNIX);
            address.setString(2, file.path().toString());
            MemorySegment patience = arena.allocateFrom(ValueLayout.JAVA_LONG, SEND_SECONDS, 0);
            Libc.call(Libc.SYS_SETSOCKOPT, own.number(), SOL_SOCKET, SO_SNDTIMEO, patience, patience.byteSize());
            Libc.call(
                    Libc.SYS_SENDTO,
                    own.number(),
                    arena.allocateFrom(ValueLayout.JAVA_BYTE, message),
                    message.length,
                    0,
                    address,
                    ADDRESS_BYTES);
        }
    }

    /** Whether the peer has read all that was written. The JVM must export {@code sun.nio.ch}. */
    public static boolean isDrained(SocketChannel socket) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            Object descriptor = Class.forName("sun.nio.ch.SelChImpl", false, null)
                    .getMethod("getFDVal")
                    .invoke(socket);
            MemorySegment unread = arena.allocate(ValueLayout.JAVA_INT);
            Libc.call(Libc.SYS_IOCTL, descriptor, SIOCOUTQ, unread);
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
