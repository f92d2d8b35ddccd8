package dev.ramet.http.internal.server;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.network.Site;
import dev.ramet.linux.OwnerSocket;
import dev.ramet.support.StoredFormat;
import dev.ramet.support.Undo;
import dev.ramet.support.http.FilteredServers;
import dev.ramet.support.http.HttpApp;
import dev.ramet.support.http.HttpFilter;
import dev.ramet.support.service.HttpServers;
import dev.ramet.support.service.Tenants;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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
    private static final Logger LOG = System.getLogger(ServerService.class.getName());
    private static final Pattern ADDRESS = Pattern.compile("(?:(.*):)?([0-9]{1,5})");
    private static final StoredFormat<StandingPort> STANDING = StoredFormat.first("API's port", StandingPort.class);

    /** Clients have it in their variables, so later daemons listen there too. */
    record StandingPort(int port) {}

    private final ComponentContext context;
    private final Tenants tenants;
    private final Path standingFile;
    private final OwnerSocket socket;
    private @Nullable JettyServer jetty;
    private @Nullable Site standing;
    /** The standing port, until Jetty has it. Clients wait in its queue while the daemon starts. */
    private @Nullable ServerSocketChannel reserved;

    private boolean closed;

    /** Lowest ranking first. */
    @Reference(policy = ReferencePolicy.DYNAMIC)
    private volatile List<ServiceReference<HttpApp>> apps = List.of();

    @Activate
    public ServerService(ComponentContext context, @Reference Tenants tenants, @Reference Home home)
            throws IOException {
        this.context = context;
        this.tenants = tenants;
        standingFile = home.state().resolve("api-port.json");
        socket = new OwnerSocket(home.state().resolve("api.sock"));
        socket.start(client -> jetty().serve(client));
        if (Files.exists(standingFile)) {
            reserveStanding();
        }
    }

    /** Any earlier, a request for an app that has not started yet would be told that there is no such thing. */
    @Reference(
            target = "(osgi.condition.id=ramet.started)",
            cardinality = ReferenceCardinality.OPTIONAL,
            policy = ReferencePolicy.DYNAMIC)
    void bindStarted(Condition started) {
        if (Files.exists(standingFile)) {
            Thread.ofVirtual().name("API's port").start(this::reopenStanding);
        }
    }

    void unbindStarted(Condition started) {}

    @Deactivate
    synchronized void close() throws IOException {
        closed = true;
        socket.close();
        if (reserved != null) {
            reserved.close();
        }
        if (jetty != null) {
            jetty.close();
        }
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
        return listen(address, null, tls, filter);
    }

    private Site listen(
            InetSocketAddress address, @Nullable ServerSocketChannel bound, @Nullable Tls tls, HttpFilter filter) {
        tenants.ownersSecret();
        return jetty().listen(address, bound, tls == null ? null : PemFiles.read(tls), filter);
    }

    @Override
    public synchronized URI standing() {
        if (standing == null) {
            InetSocketAddress stored = storedAddress();
            ServerSocketChannel bound = reserved;
            reserved = null;
            try (Undo undo = new Undo()) {
                if (bound != null) {
                    undo.add(bound);
                }
                standing = listen(stored, bound, null, HttpFilter.NONE);
                undo.keep();
            }
            if (stored.getPort() == 0) {
                STANDING.write(standingFile, new StandingPort(standing.url().getPort()));
            }
        }
        return standing.url();
    }

    private InetSocketAddress storedAddress() {
        return parse(
                Files.exists(standingFile) ? "" + STANDING.read(standingFile).port() : "0");
    }

    private void reserveStanding() throws IOException {
        ServerSocketChannel channel = ServerSocketChannel.open();
        try {
            reserved = channel.bind(storedAddress(), JettyServer.MAX_CONNECTIONS_OF_A_PORT);
        } catch (IOException | RametException e) {
            // Reopening the port fails likewise, and says why.
            channel.close();
        }
    }

    private void reopenStanding() {
        try {
            standing();
        } catch (RametException e) {
            LOG.log(Level.WARNING, e.getMessage() + "; delete " + standingFile + " to get another port");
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
