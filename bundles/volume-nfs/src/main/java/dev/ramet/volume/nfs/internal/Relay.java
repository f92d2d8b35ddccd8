package dev.ramet.volume.nfs.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Output;
import dev.ramet.api.volume.ShareLink;
import dev.ramet.support.Uninterruptible;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;

/** Carries a guest's connections to one port of the server, one after another. NFS repeats what a broken one loses. */
final class Relay implements AutoCloseable {
    private static final Logger LOG = System.getLogger(Relay.class.getName());
    private static final int FIRST_PORT = 600;
    private static final int LAST_PORT = 1023;
    private static final int BUFFER_BYTES = 128 * 1024;
    private static final Duration PAUSE = Duration.ofMillis(200);

    private final ShareLink link;
    private final InetAddress from;
    private final Thread thread;
    private int nextPort = FIRST_PORT;

    Relay(ShareLink link, int guestPort, InetAddress from, int serverPort) {
        this.link = link;
        this.from = from;
        Attachment first = link.accept(guestPort);
        thread = Thread.ofVirtual().name("NFS relay").start(() -> serve(first, guestPort, serverPort));
    }

    @Override
    public void close() {
        thread.interrupt();
        Uninterruptible.run(() -> {
            try {
                thread.join();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
    }

    private void serve(Attachment first, int guestPort, int serverPort) {
        try {
            for (Attachment guest = first; ; guest = link.accept(guestPort)) {
                carry(guest, serverPort);
                Thread.sleep(PAUSE);
            }
        } catch (InterruptedException | RametException e) {
            LOG.log(Level.DEBUG, "a relay ends with its share", e);
        }
    }

    private void carry(Attachment guest, int serverPort) {
        try (guest) {
            Optional<Output> request = guest.next();
            if (request.isEmpty()) {
                return;
            }
            try (SocketChannel server = connect(serverPort)) {
                Thread.ofVirtual().name("NFS replies").start(() -> carryReplies(server, guest));
                for (; request.isPresent(); request = guest.next()) {
                    for (ByteBuffer bytes = request.get().bytes(); bytes.hasRemaining(); ) {
                        server.write(bytes);
                    }
                }
            }
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "a connection to the NFS server broke", e);
        }
    }

    private static void carryReplies(SocketChannel server, Attachment guest) {
        ByteBuffer buffer = ByteBuffer.allocate(BUFFER_BYTES);
        try (guest) {
            for (long offset = 0; server.read(buffer.clear()) >= 0; offset += buffer.position()) {
                guest.write(offset, Arrays.copyOf(buffer.array(), buffer.position()));
            }
        } catch (IOException | RametException e) {
            LOG.log(Level.DEBUG, "a connection to the NFS server broke", e);
        }
    }

    private SocketChannel connect(int serverPort) throws IOException {
        for (int tries = LAST_PORT - FIRST_PORT; ; tries--) {
            nextPort = nextPort == LAST_PORT ? FIRST_PORT : nextPort + 1;
            SocketChannel socket = SocketChannel.open(StandardProtocolFamily.INET);
            try {
                socket.setOption(StandardSocketOptions.TCP_NODELAY, true).bind(new InetSocketAddress(from, nextPort));
                socket.connect(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), serverPort));
                return socket;
            } catch (IOException e) {
                socket.close();
                if (!(e instanceof BindException) || tries == 0) {
                    throw e;
                }
            }
        }
    }
}
