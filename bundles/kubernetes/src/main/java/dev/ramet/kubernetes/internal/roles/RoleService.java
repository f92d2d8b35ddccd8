package dev.ramet.kubernetes.internal.roles;

import dev.ramet.api.Caller;
import dev.ramet.api.Home;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.kubernetes.internal.client.Clients;
import dev.ramet.kubernetes.internal.directory.NodeLink;
import dev.ramet.kubernetes.internal.gateway.ClusterView;
import dev.ramet.kubernetes.internal.gateway.Gateway;
import dev.ramet.kubernetes.internal.node.Inventory;
import dev.ramet.kubernetes.internal.node.Node;
import dev.ramet.support.Undo;
import dev.ramet.support.http.FilteredServers;
import dev.ramet.support.http.HttpFilter;
import dev.ramet.support.service.ClusterRoles;
import dev.ramet.support.service.Fleet;
import dev.ramet.support.service.MovableSandboxes;
import dev.ramet.support.service.Tenants;
import io.fabric8.kubernetes.client.KubernetesClient;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Puts a node or a gateway together. Its port opens last, so its pod is ready only once it can serve. */
@Component
public final class RoleService implements ClusterRoles {
    private final BundleContext context;
    private final FilteredServers servers;
    private final Inventory inventory;
    private final Home home;

    private record Started(Runnable drainer, Undo parts) implements Role {
        @Override
        public void drain() {
            drainer.run();
        }

        @Override
        public void close() {
            parts.close();
        }
    }

    @Activate
    public RoleService(
            BundleContext context,
            @Reference FilteredServers servers,
            @Reference Tenants tenants,
            @Reference Snapshots snapshots,
            @Reference MovableSandboxes sandboxes,
            @Reference Home home) {
        this.context = context;
        this.servers = servers;
        this.home = home;
        inventory = new Inventory(tenants, snapshots, sandboxes);
    }

    @Override
    public Role node(Place place, String pod, int memoryMib, Caller caller) {
        try (Undo undo = new Undo()) {
            Node.Settings settings = new Node.Settings(
                    place.service(), pod, memoryMib, home.state().resolve("transit"), caller, place.log());
            Node node = new Node(settings, client(place, undo), link(place, undo), inventory);
            undo.add(node.start());
            undo.add(context.registerService(Fleet.class, node.fleet(), null)::unregister);
            return open(place, node, node::drain, undo);
        }
    }

    @Override
    public Role gateway(Place place) {
        try (Undo undo = new Undo()) {
            ClusterView view = new ClusterView(client(place, undo), place.service(), place.log());
            undo.add(view);
            Gateway gateway = new Gateway(view, link(place, undo), inventory.tenants());
            undo.add(gateway.start(place.log()));
            return open(place, gateway, gateway::drain, undo);
        }
    }

    private Role open(Place place, HttpFilter filter, Runnable drainer, Undo undo) {
        undo.add(servers.open("0.0.0.0:" + place.port(), place.tls(), filter));
        return new Started(drainer, undo.handOver());
    }

    private static KubernetesClient client(Place place, Undo undo) {
        KubernetesClient client = Clients.inCluster(place.apiServer());
        undo.add(client);
        return client;
    }

    private static NodeLink link(Place place, Undo undo) {
        NodeLink link = new NodeLink(place.nodeCertificate(), place.port());
        undo.add(link);
        return link;
    }
}
