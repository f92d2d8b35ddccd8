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
        int file = Libc.open(socket, Libc.O_PATH | Libc.O_NOFOLLOW);
        try {
            return SocketChannel.open(UnixDomainSocketAddress.of("/proc/self/fd/" + file));
        } finally {
            Libc.close(file);
        }
    }

    /** Listens at the path, replacing what is there. */
    public static ServerSocketChannel listen(Path socket) throws IOException {
        Files.deleteIfExists(socket);
        int folder = openFolderOf(socket);
        ServerSocketChannel server = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            return server.bind(address(folder, socket), BACKLOG);
        } catch (IOException e) {
            server.close();
            throw e;
        } finally {
            Libc.close(folder);
        }
    }

    private static int openFolderOf(Path socket) throws IOException {
        return Libc.open(requireNonNull(socket.getParent()), Libc.O_PATH);
    }

    private static UnixDomainSocketAddress address(int folder, Path socket) {
        return UnixDomainSocketAddress.of("/proc/self/fd/" + folder + "/" + socket.getFileName());
    }
}
