package dev.ramet.http.internal.server;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.network.Site;
import dev.ramet.linux.OwnerSocket;
import dev.ramet.support.Undo;
import dev.ramet.support.http.FilteredServers;
import dev.ramet.support.http.HttpApp;
import dev.ramet.support.http.HttpFilter;
import dev.ramet.support.service.HttpServers;
import dev.ramet.support.service.Tenants;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.ComponentContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;
import org.osgi.service.condition.Condition;

/** Owns the listening sockets. Jetty and the apps are loaded by the first client, or the first TCP port. */
@Component(immediate = true)
public final class ServerService implements HttpServers, FilteredServers {
    private static final Pattern ADDRESS = Pattern.compile("(?:(.*):)?([0-9]{1,5})");

    private final ComponentContext context;
    private final Tenants tenants;
    private final StandingPort standing;
    private final OwnerSocket socket;
    private @Nullable JettyServer jetty;
    private boolean closed;

    /** Lowest ranking first. */
    @Reference(policy = ReferencePolicy.DYNAMIC)
    private volatile List<ServiceReference<HttpApp>> apps = List.of();

    @Activate
    public ServerService(ComponentContext context, @Reference Tenants tenants, @Reference Home home)
            throws IOException {
        this.context = context;
        this.tenants = tenants;
        socket = new OwnerSocket(home.state().resolve("api.sock"));
        socket.start(client -> jetty().serve(client));
        standing = new StandingPort(home.state().resolve("api-port.json"), port -> serve(port, null, HttpFilter.NONE));
    }

    /** Any earlier, a request for an app that has not started yet would be told that there is no such thing. */
    @Reference(
            target = "(osgi.condition.id=ramet.started)",
            cardinality = ReferenceCardinality.OPTIONAL,
            policy = ReferencePolicy.DYNAMIC)
    void bindStarted(Condition started) {
        standing.reopen();
    }

    void unbindStarted(Condition started) {}

    @Deactivate
    void close() throws IOException {
        socket.close();
        stopJetty();
        standing.close();
    }

    @Override
    public Path socket() {
        return socket.shortPath();
    }

    @Override
    public Site open(String text, @Nullable Tls tls) {
        return open(text, tls, HttpFilter.NONE);
    }

    @Override
    public Site open(String text, @Nullable Tls tls, HttpFilter filter) {
        InetSocketAddress address = parse(text);
        if (tls == null && !address.getAddress().isLoopbackAddress()) {
            throw RametException.invalid("without TLS, Ramet listens only on loopback, not on "
                    + address.getHostString() + "; give a certificate and its key, or reach it with ssh -L");
        }
        SSLContext keys = tls == null ? null : PemFiles.read(tls);
        return serve(BoundPort.bind(address), keys, filter);
    }

    @Override
    public URI standing() {
        return standing.open();
    }

    /** Closes the port if it cannot be served. */
    private Site serve(BoundPort port, @Nullable SSLContext tls, HttpFilter filter) {
        try (Undo undo = new Undo()) {
            undo.add(port);
            tenants.ownersSecret();
            Site site = jetty().serve(port, tls, filter);
            undo.keep();
            return site;
        }
    }

    private synchronized void stopJetty() {
        closed = true;
        if (jetty != null) {
            jetty.close();
        }
    }

    private synchronized JettyServer jetty() {
        if (closed) {
            throw RametException.unavailable("the daemon's HTTP servers have stopped");
        }
        if (jetty == null) {
            jetty = new JettyServer(new Front(tenants, this::apps));
        }
        return jetty;
    }

    /** Each is activated as the stream reaches it. */
    private Stream<HttpApp> apps() {
        return apps.reversed().stream()
                .map(app -> context.locateService("apps", app))
                .filter(Objects::nonNull);
    }

    private static InetSocketAddress parse(String text) {
        Matcher parts = ADDRESS.matcher(text);
        try {
            if (parts.matches()) {
                String host = Objects.requireNonNullElse(parts.group(1), "");
                return new InetSocketAddress(
                        InetAddress.ofLiteral(host.matches("(?i)|localhost") ? "127.0.0.1" : host),
                        Integer.parseInt(parts.group(2)));
            }
        } catch (IllegalArgumentException e) {
            // Refused below.
        }
        throw RametException.invalid("\"" + text + "\" is not an address such as 127.0.0.1:9477");
    }
}
