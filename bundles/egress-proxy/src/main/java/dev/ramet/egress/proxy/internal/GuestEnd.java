package dev.ramet.egress.proxy.internal;

import dev.ramet.support.service.SecretProxy;
import java.net.SocketAddress;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.http.HttpVersion;
import org.eclipse.jetty.io.Transport;

/** A guest's connection. It has connections to the server that no other shares, and that end with it. */
final class GuestEnd implements AutoCloseable {
    /** Jetty's WebSocket client makes its request itself. This tells the HTTP client whose it is. */
    static final ScopedValue<GuestEnd> CURRENT = ScopedValue.newInstance();

    private static final int HTTPS_PORT = 443;

    final SecretProxy.Target target;
    private final Queue<Runnable> atEnd = new ConcurrentLinkedQueue<>();

    /** To the address that the router has allowed. Jetty pools connections by it. */
    private final Transport toServer;

    private final HttpClient client;
    private final Set<org.eclipse.jetty.client.Destination> pools = ConcurrentHashMap.newKeySet();

    GuestEnd(SecretProxy.Target target, HttpClient client) {
        this.target = target;
        this.client = client;
        toServer = new Transport.Wrapper(Transport.TCP_IP) {
            @Override
            public boolean requiresDomainNameResolution() {
                return false;
            }

            @Override
            public SocketAddress getSocketAddress() {
                return target.server();
            }
        };
    }

    String name() {
        return target.server().getHostString();
    }

    /** Has the request go to this connection's server. */
    org.eclipse.jetty.client.Request direct(org.eclipse.jetty.client.Request request) {
        return request.transport(toServer)
                .tag(this)
                .onRequestQueued(queued -> pools.add(client.resolveDestination(queued)));
    }

    org.eclipse.jetty.client.Request newRequest() {
        int port = target.server().getPort();
        // In HTTP/2 Jetty would otherwise name the usual port too, which no client does.
        return direct(client.newRequest(name(), port).scheme("https")).onRequestBegin(request -> {
            if (request.getVersion() == HttpVersion.HTTP_2 && port == HTTPS_PORT) {
                request.port(-1);
            }
        });
    }

    void whenEnded(Runnable cleanUp) {
        atEnd.add(cleanUp);
    }

    @Override
    public void close() {
        atEnd.forEach(Runnable::run);
        pools.forEach(client::removeDestination);
    }
}
