package dev.ramet.http.internal.server;

import dev.ramet.support.ServiceLoading;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import dev.ramet.support.Uninterruptible;
import dev.ramet.support.http.HttpFilter;
import dev.ramet.support.service.HttpServers;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import javax.net.ssl.SSLContext;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.ConnectionFactory;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.SslConnectionFactory;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.websocket.server.ServerWebSocketContainer;
import org.jspecify.annotations.Nullable;

/** The one Jetty, with a connector for the owner's socket and one for each TCP port. */
final class JettyServer {
    private static final Logger LOG = System.getLogger(JettyServer.class.getName());
    /** Held here, or the level would be forgotten with it. */
    private static final java.util.logging.Logger JETTY_LOG = java.util.logging.Logger.getLogger("org.eclipse.jetty");

    private static final int MAX_THREADS = 64;
    private static final int MAX_HEAD_BYTES = 32 << 10;
    private static final Duration IDLE_TIMEOUT = Timeouts.seconds(60);

    private final Front front;
    private final Server server;
    private final HandedOverConnector ownersConnector;

    JettyServer(Front front) {
        this.front = front;
        JETTY_LOG.setLevel(java.util.logging.Level.WARNING);
        server = new Server(new QueuedThreadPool(MAX_THREADS, 2));
        server.setHandler(front);
        server.setErrorHandler(Front::answerMalformed);
        ownersConnector = ServiceLoading.in(JettyServer.class, "serve HTTP", () -> {
            ServerWebSocketContainer.ensure(server).setIdleTimeout(Duration.ZERO);
            HandedOverConnector connector = new HandedOverConnector(server, http());
            connector.setIdleTimeout(IDLE_TIMEOUT.toMillis());
            server.addConnector(connector);
            server.start();
            return connector;
        });
    }

    /** Returns once the connection has ended. */
    void serve(SocketChannel owner) throws IOException {
        ownersConnector.serve(owner);
    }

    HttpServers.Site serve(BoundPort port, @Nullable SSLContext tls, HttpFilter filter) {
        InetSocketAddress address = port.address();
        return ServiceLoading.in(
                JettyServer.class, "serve HTTP on " + address.getHostString() + ":" + address.getPort(), () -> {
                    ServerConnector connector = new ServerConnector(
                            server,
                            0,
                            1,
                            tls == null
                                    ? new ConnectionFactory[] {http()}
                                    : new ConnectionFactory[] {secure(tls), http()});
                    connector.setHost(address.getAddress().getHostAddress());
                    connector.setIdleTimeout(IDLE_TIMEOUT.toMillis());
                    connector.addBean(new NetworkConnectionLimit(BoundPort.MAX_CONNECTIONS, connector));
                    connector.addBean(filter);
                    try (Undo undo = new Undo()) {
                        undo.add(() -> stop(connector));
                        server.addConnector(connector);
                        connector.open(port.channel());
                        connector.start();
                        String host = connector.getHost().replaceFirst("^0(:0){6}:1$", "::1");
                        URI url = new URI(
                                tls == null ? "http" : "https", null, host, connector.getLocalPort(), null, null, null);
                        undo.keep();
                        return new Port(url, connector, () -> stop(connector));
                    }
                });
    }

    void close() {
        for (Connector connector : server.getConnectors()) {
            stop(connector);
        }
        front.cancelAll();
        stop(server);
    }

    private record Port(URI url, ServerConnector connector, Runnable closer) implements HttpServers.Site {
        @Override
        public boolean isOpen() {
            return connector.isRunning();
        }

        @Override
        public void close() {
            closer.run();
        }
    }

    private void stop(LifeCycle part) {
        Uninterruptible.run(() -> {
            try {
                part.stop();
                if (part instanceof ServerConnector connector) {
                    server.removeConnector(connector);
                }
            } catch (Exception e) {
                LOG.log(Level.WARNING, "an HTTP server did not stop in order", e);
            }
        });
    }

    private static HttpConnectionFactory http() {
        HttpConfiguration settings = new HttpConfiguration();
        settings.setSendServerVersion(false);
        settings.setRequestHeaderSize(MAX_HEAD_BYTES);
        // No app maps a path to a file, and the router decodes each name by itself.
        settings.setUriCompliance(UriCompliance.LEGACY);
        return new HttpConnectionFactory(settings);
    }

    private static SslConnectionFactory secure(SSLContext tls) {
        SslContextFactory.Server settings = new SslContextFactory.Server();
        settings.setSslContext(tls);
        SslConnectionFactory factory = new SslConnectionFactory(settings, "http/1.1");
        // That would refuse each request that names the server by an address.
        factory.setEnsureSecureRequestCustomizer(false);
        return factory;
    }
}
