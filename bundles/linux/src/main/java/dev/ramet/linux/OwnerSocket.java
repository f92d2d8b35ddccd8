package dev.ramet.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import jdk.net.ExtendedSocketOptions;

/** A listening Unix socket that admits only its owner, and serves each client on a virtual thread. */
public final class OwnerSocket implements Closeable {
    private static final Logger LOG = System.getLogger(OwnerSocket.class.getName());
    private static final int MAX_ADDRESS_BYTES = 107;
    private static final Duration PAUSE = Duration.ofMillis(100);

    /** The connection is closed afterwards. */
    public interface Handler {
        void serve(SocketChannel client) throws IOException;
    }

    private final Path file;
    private final ServerSocketChannel server;
    private final UserPrincipal owner;

    public OwnerSocket(Path file) throws IOException {
        this.file = file;
        server = UnixSockets.listen(file);
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
        owner = Files.getOwner(file);
    }

    /** A name for it that fits a socket's address. It must lie in this process's working directory, as the daemon's home is. */
    public Path shortPath() {
        return file.toString().getBytes(UTF_8).length <= MAX_ADDRESS_BYTES
                ? file
                : Path.of("/proc/" + ProcessHandle.current().pid(), "cwd").resolve(file.getFileName());
    }

    /** Returns at once. */
    public void start(Handler handler) {
        Thread.ofVirtual().name("acceptor of " + file.getFileName()).start(() -> acceptAll(handler));
    }

    /** Clients that are being served stay. */
    @Override
    public void close() throws IOException {
        server.close();
        Files.deleteIfExists(file);
    }

    /** With no descriptor left, a client could not even be refused. So one is kept for that. */
    private void acceptAll(Handler handler) {
        while (server.isOpen()) {
            try (RandomAccessFile _ = new RandomAccessFile("/dev/null", "r")) {
                while (server.isOpen()) {
                    accept(handler);
                }
            } catch (IOException e) {
                acceptWithTheSpare(handler);
            }
        }
    }

    private void acceptWithTheSpare(Handler handler) {
        try {
            accept(handler).join(PAUSE);
        } catch (IOException | InterruptedException e) {
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }

    private Thread accept(Handler handler) throws IOException {
        SocketChannel client = server.accept();
        return Thread.ofVirtual().name("client of " + file.getFileName()).start(() -> {
            try (client) {
                if (client.getOption(ExtendedSocketOptions.SO_PEERCRED).user().equals(owner)) {
                    handler.serve(client);
                }
            } catch (IOException e) {
                LOG.log(Level.DEBUG, "a client went away", e);
            }
        });
    }
}
