package dev.ramet.core.internal.egress;

import dev.ramet.api.RametException;
import dev.ramet.api.network.Destination;
import dev.ramet.api.network.SecretUse;
import dev.ramet.api.network.Subnet;
import dev.ramet.linux.UnixSockets;
import dev.ramet.support.service.SecretProxy;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Takes from one VM's gate the connections to its secrets' hosts, and has the proxy serve them. */
final class Interceptions implements AutoCloseable {
    private static final Logger LOG = System.getLogger(Interceptions.class.getName());

    /** As {@code native/gate/screen.c} has it. */
    private static final String SOCKET = "intercept.sock";

    private static final int MAX_CONNECTIONS = 512;

    private final Path folder;
    private final Supplier<List<SecretUse>> uses;
    private final SecretStore secrets;
    private final Supplier<SecretProxy> proxy;
    private final Map<Integer, SecretProxy.Target> expected = new ConcurrentHashMap<>();
    private final Semaphore room = new Semaphore(MAX_CONNECTIONS);
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private boolean listens;

    Interceptions(Path folder, Supplier<List<SecretUse>> uses, SecretStore secrets, Supplier<SecretProxy> proxy) {
        this.folder = folder;
        this.uses = uses;
        this.secrets = secrets;
        this.proxy = proxy;
    }

    /** Returns whether it is for a secret's host, and so is to be handed over. */
    boolean expect(int id, String name, Subnet address, int port) {
        Optional<Destination> host = uses.get().stream()
                .flatMap(use -> use.hosts().stream())
                .filter(own -> own.covers(name, port))
                .findFirst();
        if (host.isEmpty()) {
            return false;
        }
        try {
            listen();
            InetSocketAddress server = new InetSocketAddress(InetAddress.getByAddress(name, address.bytes()), port);
            expected.put(id, new SecretProxy.Target(host.get().target(), server, () -> credentials(name, port)));
        } catch (IOException e) {
            LOG.log(Level.WARNING, "cannot take a connection to " + name + ": " + e.getMessage());
        }
        return true;
    }

    void forget(int id) {
        expected.remove(id);
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    private List<SecretProxy.Credential> credentials(String name, int port) {
        return usesFor(name, port)
                .map(use -> new SecretProxy.Credential(
                        use.placeholder(),
                        secrets.valueFor(use.name(), name, port).orElse(null)))
                .toList();
    }

    private Stream<SecretUse> usesFor(String name, int port) {
        return uses.get().stream().filter(use -> use.hosts().stream().anyMatch(host -> host.covers(name, port)));
    }

    private void listen() throws IOException {
        if (listens) {
            return;
        }
        ServerSocketChannel listener = UnixSockets.listen(folder.resolve(SOCKET));
        listens = true;
        threads.execute(() -> {
            try (listener) {
                while (true) {
                    SocketChannel guest = listener.accept();
                    threads.execute(() -> serve(guest));
                }
            } catch (IOException | RejectedExecutionException e) {
                // The warden has ended.
            }
        });
    }

    private void serve(SocketChannel guest) {
        try (guest) {
            SecretProxy.Target target = expected.remove(new DataInputStream(Channels.newInputStream(guest)).readInt());
            if (target != null && room.tryAcquire()) {
                try {
                    proxy.get().serve(guest, target);
                } finally {
                    room.release();
                }
            }
        } catch (IOException | RametException e) {
            if (!threads.isShutdown()) {
                LOG.log(Level.WARNING, "cannot serve a connection to a secret's host: " + e.getMessage());
            }
        }
    }
}
