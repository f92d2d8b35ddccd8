package dev.ramet.egress.proxy.internal;

import dev.ramet.api.Home;
import dev.ramet.api.network.Authorities;
import dev.ramet.support.ServiceLoading;
import dev.ramet.support.service.SecretProxy;
import java.io.IOException;
import java.lang.annotation.Target;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.metatype.annotations.Designate;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** The proxy for secrets. Its server starts with the first connection. */
@Component(configurationPid = "ramet.secrets")
@Designate(ocd = ProxyService.Settings.class)
public final class ProxyService implements SecretProxy {
    /** On each side. They do all the work on a connection, its cipher included. */
    static final int SELECTORS = Math.min(4, Runtime.getRuntime().availableProcessors());

    private static final int MAX_THREADS = 32;

    /** Long, since a model or a long poll may be silent for many minutes. */
    private static final Duration IDLE_TIMEOUT = Duration.ofHours(1);

    /** The table {@code [secrets]}. */
    @ObjectClassDefinition
    public @interface Settings {
        String trusted_certificates() default "";
    }

    private record Running(Server server, Guests guests, Servers client) {}

    private final Authorities authorities;
    private final List<Path> trusted;
    private @Nullable Running running;

    @Activate
    public ProxyService(Settings settings, @Reference Home home, @Reference Authorities authorities) {
        this.authorities = authorities;
        trusted = Stream.of(settings.trusted_certificates())
                .filter(file -> !file.isEmpty())
                .map(home.state()::resolve)
                .toList();
    }

    @Deactivate
    synchronized void close() throws Exception {
        if (running != null) {
            running.server().stop();
        }
    }

    @Override
    public void serve(SocketChannel channel, Target target) throws IOException {
        Running proxy = start();
        try (GuestEnd guest = new GuestEnd(target, proxy.client())) {
            proxy.guests()
                    .serve(
                            channel,
                            guest,
                            authorities
                                    .serverContext(target.authority(), guest.name())
                                    .createSSLEngine());
        }
    }

    private synchronized Running start() {
        if (running == null) {
            running = ServiceLoading.in(ProxyService.class, "start the proxy for secrets", () -> {
                Servers client = Servers.trusting(trusted);
                Server server = new Server(new QueuedThreadPool(MAX_THREADS, 2));
                // Only a server whose handlers are fixed lets the thread that reads a request handle it too.
                server.setDynamic(false);
                client.setExecutor(server.getThreadPool());
                client.setIdleTimeout(IDLE_TIMEOUT.toMillis());
                server.addBean(client, true);
                Guests guests = new Guests(server);
                guests.setIdleTimeout(IDLE_TIMEOUT.toMillis());
                server.addConnector(guests);
                server.setHandler(new Requests(new WebSockets(server, client)));
                server.start();
                return new Running(server, guests, client);
            });
        }
        return running;
    }
}
