package dev.ramet.linux;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** Unix sockets at paths of any length. An address holds 108 bytes, so the place is named through a descriptor. */
public final class UnixSockets {
    private static final int BACKLOG = 1024;

    private UnixSockets() {}

    /** Follows no symbolic link in the last part, which a VMM may have planted to lead the daemon to another socket. */
    public static SocketChannel connect(Path socket) throws IOException {
        try (Libc.Descriptor file = Libc.open(socket, Libc.O_PATH | Libc.O_NOFOLLOW)) {
            return SocketChannel.open(UnixDomainSocketAddress.of(file.path()));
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
