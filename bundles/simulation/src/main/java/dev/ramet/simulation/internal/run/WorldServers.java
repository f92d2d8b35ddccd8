package dev.ramet.simulation.internal.run;

import dev.ramet.api.RametException;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.StandIn;
import dev.ramet.simulation.internal.file.Scenario;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** Serves the fake world to VMs, on the host's loopback. Each service has ports of its own, which is how the ledger knows who called. */
final class WorldServers implements AutoCloseable {
    private final List<Scenario.Route> routes;
    private final FakeWorld world;
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private volatile @Nullable RametException failure;

    WorldServers(List<Scenario.Route> routes, FakeWorld world) {
        this.routes = routes;
        this.world = world;
    }

    List<StandIn> serve(String service) {
        Map<Integer, Integer> hostPorts = new HashMap<>();
        return routes.stream()
                .map(route -> new StandIn(
                        route.host(),
                        route.port(),
                        hostPorts.computeIfAbsent(route.port(), port -> listen(service, port))))
                .distinct()
                .toList();
    }

    /** Throws if a call could not be recorded. */
    void requireWholeLedger() {
        RametException cause = failure;
        if (cause != null) {
            throw cause;
        }
    }

    /** An interrupt closes the socket that a virtual thread waits on. */
    @Override
    public void close() {
        threads.shutdownNow();
    }

    private int listen(String service, int port) {
        try {
            ServerSocket server = new ServerSocket(0, 1024, InetAddress.ofLiteral(PublishedPort.LOOPBACK));
            threads.execute(() -> {
                try (server) {
                    while (true) {
                        Socket socket = server.accept();
                        threads.execute(() -> answer(socket, service, port));
                    }
                } catch (IOException | RejectedExecutionException e) {
                    // The run is over.
                }
            });
            return server.getLocalPort();
        } catch (IOException e) {
            throw RametException.cannot("serve the fake world", e);
        }
    }

    private void answer(Socket socket, String service, int port) {
        try (socket) {
            socket.setTcpNoDelay(true);
            world.serve(new FakeWorld.Connection(service, port, socket.getInputStream(), socket.getOutputStream()));
        } catch (IOException e) {
            // The caller has gone.
        } catch (RametException e) {
            failure = e;
        }
    }
}
