package dev.ramet.docker.internal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.build.Builder;
import dev.ramet.api.client.SettingsFiles;
import dev.ramet.api.service.Events;
import dev.ramet.api.service.Images;
import dev.ramet.api.service.Networks;
import dev.ramet.api.service.Vms;
import dev.ramet.api.service.Volumes;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.docker.internal.container.Reapers;
import dev.ramet.docker.internal.http.Connection;
import dev.ramet.docker.internal.services.Services;
import dev.ramet.linux.OwnerSocket;
import dev.ramet.support.Timeouts;
import dev.ramet.support.service.DockerSocket;
import dev.ramet.support.service.DockerViews;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/** Listens on {@code docker.sock} for the home's owner. Little else of this bundle is loaded until a client comes. */
@Component(immediate = true)
public final class DockerServer implements DockerSocket, DockerViews {
    private static final Logger LOG = System.getLogger(DockerServer.class.getName());
    private static final int MAX_CLIENTS = 4096;

    private final Services services;
    private final String version;
    private final OwnerSocket socket;
    private final Set<Thread> clients = ConcurrentHashMap.newKeySet();
    private final Reapers reapers;
    private @Nullable Routes routes;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    private volatile @Nullable Builder builder;

    @Activate
    public DockerServer(
            BundleContext context,
            @Reference Vms vms,
            @Reference Images images,
            @Reference Snapshots snapshots,
            @Reference Networks networks,
            @Reference Volumes volumes,
            @Reference Events events,
            @Reference SettingsFiles settings,
            @Reference Home home)
            throws IOException {
        services = new Services(
                vms, images, snapshots, networks, volumes, events, settings, home, () -> Optional.ofNullable(builder));
        reapers = new Reapers(services);
        version = context.getBundle().getVersion().toString();
        socket = new OwnerSocket(home.state().resolve("docker.sock"));
        socket.start(this::serve);
    }

    @Deactivate
    void close() throws IOException, InterruptedException {
        socket.close();
        reapers.close();
        clients.forEach(Thread::interrupt);
        for (Thread client : clients) {
            client.join(Timeouts.seconds(10));
        }
    }

    @Override
    public Path path() {
        return socket.shortPath();
    }

    @Override
    public JsonNode container(String nameOrId) {
        return routes().container(nameOrId);
    }

    @Override
    public JsonNode image(String nameOrId) {
        return routes().image(nameOrId);
    }

    @Override
    public Set<String> matching(Map<String, List<String>> filters) {
        return routes().matching(filters);
    }

    private void serve(SocketChannel client) {
        clients.add(Thread.currentThread());
        try {
            if (clients.size() <= MAX_CLIENTS) {
                new Connection(client).serve(routes().router);
            }
        } catch (RametException e) {
            LOG.log(Level.WARNING, "cannot serve a Docker client: " + e.getMessage());
        } finally {
            clients.remove(Thread.currentThread());
        }
    }

    private synchronized Routes routes() {
        try {
            if (routes == null) {
                routes = new Routes(services, reapers, version);
            }
            return routes;
        } catch (IOException e) {
            throw RametException.cannot("prepare Docker's API", e);
        }
    }
}
