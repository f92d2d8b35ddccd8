package dev.ramet.web.internal;

import dev.ramet.api.RametException;
import dev.ramet.support.Undo;
import dev.ramet.support.Uninterruptible;
import dev.ramet.support.service.WebConsole;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.Objects;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.eclipse.jetty.websocket.server.ServerWebSocketContainer;

/** One Jetty server. */
final class JettySite implements WebConsole.Site {
    private static final Logger LOG = System.getLogger(JettySite.class.getName());
    private static final int MAX_THREADS = 64;
    /** Held here, or the level would be forgotten with it. */
    private static final java.util.logging.Logger JETTY_LOG = java.util.logging.Logger.getLogger("org.eclipse.jetty");

    private final Server server;
    private final URI url;

    JettySite(InetSocketAddress address, Token token, Services services) {
        String secret = token.text();
        JETTY_LOG.setLevel(java.util.logging.Level.WARNING);
        Thread thread = Thread.currentThread();
        ClassLoader usual = thread.getContextClassLoader();
        // Jetty finds its parts with ServiceLoader, here and on the threads that it starts.
        thread.setContextClassLoader(JettySite.class.getClassLoader());
        try (Undo undo = new Undo()) {
            server = new Server(new QueuedThreadPool(MAX_THREADS, 2));
            HttpConfiguration http = new HttpConfiguration();
            http.setSendServerVersion(false);
            ServerConnector connector = new ServerConnector(server, 0, 1, new HttpConnectionFactory(http));
            connector.setHost(address.getAddress().getHostAddress());
            connector.setPort(address.getPort());
            server.addConnector(connector);
            ServerWebSocketContainer sockets = ServerWebSocketContainer.ensure(server);
            sockets.setIdleTimeout(Duration.ZERO);
            server.setHandler(new Guard(token, new Routes(services, token, sockets)));
            undo.add(server::stop);
            server.start();
            url = new URI(
                    "http",
                    null,
                    address.getAddress().getAddress().length > 4 ? "::1" : connector.getHost(),
                    connector.getLocalPort(),
                    "/",
                    "token=" + secret,
                    null);
            undo.keep();
        } catch (Exception e) {
            throw new RametException(
                    "cannot listen on %s:%d: %s"
                            .formatted(
                                    address.getHostString(),
                                    address.getPort(),
                                    Objects.requireNonNullElse(e.getCause(), e).getMessage()),
                    e);
        } finally {
            thread.setContextClassLoader(usual);
        }
    }

    @Override
    public URI url() {
        return url;
    }

    @Override
    public boolean isOpen() {
        return server.isRunning();
    }

    @Override
    public void close() {
        Uninterruptible.run(() -> {
            try {
                server.stop();
            } catch (Exception e) {
                LOG.log(Level.WARNING, "the console did not stop in order", e);
            }
        });
    }
}
