package dev.ramet.core.internal.network;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ramet.api.RametException;
import dev.ramet.api.network.Destination;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.service.ProxyLogin;
import dev.ramet.linux.UnixSockets;
import dev.ramet.support.Timeouts;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** The logins to the user's proxies. They are in no file: a VM's gate fetches them once from a socket in its folder. */
public final class ProxyLogins {
    static final String SOCKET = "logins.sock";

    /** For a start that fails before its gate runs. */
    private static final Duration DEADLINE = Timeouts.seconds(120);

    /** One address of a proxy. */
    record Endpoint(Subnet address, int port) {}

    private final Map<Destination, String> tokens = new ConcurrentHashMap<>();

    public void remember(ProxyLogin login) {
        tokens.put(login.proxy(), login.token());
    }

    /** Offers those that are known, and returns what they cover. */
    List<Endpoint> handOver(List<Destination> proxies, Path folder) {
        List<Endpoint> endpoints = new ArrayList<>();
        StringBuilder lines = new StringBuilder();
        for (Destination proxy : proxies) {
            String token = tokens.get(proxy);
            for (Subnet address : token == null ? List.<Subnet>of() : addressesOf(proxy)) {
                endpoints.add(new Endpoint(address, proxy.port()));
                lines.append(address + " " + proxy.port() + " " + token + "\n");
            }
        }
        if (!endpoints.isEmpty()) {
            try {
                offerOnce(UnixSockets.listen(folder.resolve(SOCKET)), lines.toString());
            } catch (IOException e) {
                throw RametException.cannot("hand the proxy's login to the VM's router", e);
            }
        }
        return endpoints;
    }

    private static void offerOnce(ServerSocketChannel socket, String lines) {
        Thread offer = Thread.ofVirtual().name("proxy logins").start(() -> {
            try (socket;
                    SocketChannel gate = socket.accept()) {
                gate.write(US_ASCII.encode(lines));
            } catch (IOException e) {
                // The VM's start has failed, and says why itself.
            }
        });
        CompletableFuture.delayedExecutor(DEADLINE.toSeconds(), TimeUnit.SECONDS)
                .execute(offer::interrupt);
    }

    private static List<Subnet> addressesOf(Destination proxy) {
        try {
            return Stream.of(InetAddress.getAllByName(proxy.target()))
                    .map(address -> Subnet.parse(address.getHostAddress().replaceFirst("%.*", "")))
                    .toList();
        } catch (UnknownHostException e) {
            // The guest will not find it either.
            return List.of();
        }
    }
}
