package dev.ramet.volume.nfs.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.volume.Mount;
import dev.ramet.api.volume.ShareLink;
import dev.ramet.api.volume.ShareSite;
import dev.ramet.support.Uninterruptible;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;

/** Carries a guest's connections to one port of the server, one after another. NFS repeats what a broken one loses. */
final class Relay implements AutoCloseable {
    private static final Logger LOG = System.getLogger(Relay.class.getName());
    private static final int FIRST_PORT = 600;
    private static final int LAST_PORT = 1023;

    private static final int PIECE_BYTES = 128 * 1024;
    private static final Duration PAUSE = Duration.ofMillis(200);

    private final ShareLink link;
    private final Mount mount;
    private final InetAddress from;
    private final Thread thread;
    private int nextPort = FIRST_PORT;

    /** The guest's end of a connection, to which both the server's replies and the guard's go. */
    private static final class Replies {
        private final Attachment guest;
        private long offset;

        Replies(Attachment guest) {
            this.guest = guest;
        }

        synchronized void send(byte[] reply) {
            byte[] bytes = RpcStream.frame(reply);
            for (int from = 0; from < bytes.length; from += PIECE_BYTES) {
                byte[] piece = Arrays.copyOfRange(bytes, from, Math.min(bytes.length, from + PIECE_BYTES));
                guest.write(offset, piece);
                offset += piece.length;
            }
        }
    }

    Relay(ShareSite site, int guestPort, InetAddress from, int serverPort) {
        link = site.link();
        mount = site.mount();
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
            RpcStream calls = new RpcStream(new GuestInput(guest));
            byte[] call = calls.next();
            try (SocketChannel server = connect(serverPort);
                    NfsGuard guard = new NfsGuard(mount, () -> connect(serverPort))) {
                Replies replies = new Replies(guest);
                Thread.ofVirtual().name("NFS replies").start(() -> carryReplies(server, replies));
                for (; ; call = calls.next()) {
                    Optional<byte[]> refusal = guard.refusal(call);
                    if (refusal.isPresent()) {
                        replies.send(refusal.get());
                    } else {
                        Channels.newOutputStream(server).write(RpcStream.frame(call));
                    }
                }
            }
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "a connection to the NFS server has ended", e);
        }
    }

    private static void carryReplies(SocketChannel server, Replies replies) {
        try (Attachment _ = replies.guest) {
            RpcStream stream = new RpcStream(Channels.newInputStream(server));
            while (true) {
                replies.send(stream.next());
            }
        } catch (IOException | RametException e) {
            LOG.log(Level.DEBUG, "a connection to the NFS server has ended", e);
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
