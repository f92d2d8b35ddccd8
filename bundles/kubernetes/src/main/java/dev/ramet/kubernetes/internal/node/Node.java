package dev.ramet.kubernetes.internal.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.kubernetes.internal.client.Clients;
import dev.ramet.kubernetes.internal.directory.Chore;
import dev.ramet.kubernetes.internal.directory.Directory;
import dev.ramet.kubernetes.internal.directory.Leases;
import dev.ramet.kubernetes.internal.directory.NodeLink;
import dev.ramet.kubernetes.internal.directory.NodePod;
import dev.ramet.kubernetes.internal.directory.Subject;
import dev.ramet.kubernetes.internal.directory.UnderWay;
import dev.ramet.support.Folders;
import dev.ramet.support.NameLocks;
import dev.ramet.support.http.Exchange;
import dev.ramet.support.http.HttpApp;
import dev.ramet.support.http.HttpFilter;
import dev.ramet.support.service.Fleet;
import dev.ramet.support.service.Tenant;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Stands before the APIs on a node's port, and takes the requests of other nodes. */
public final class Node implements HttpFilter {
    private final Premises node;
    private final NodeLink link;
    private final Drain drain;
    private final UnderWay requests = new UnderWay();
    private volatile boolean isDraining;

    /** What this node is, and the memory that its VMs may have together. */
    public record Settings(
            String service, String pod, int memoryMib, Path scratch, Caller caller, Consumer<String> log) {}

    public Node(Settings settings, KubernetesClient client, NodeLink link, Inventory inventory) {
        this.link = link;
        Directory directory = new Directory(new Leases(client, settings.service()));
        Transit transit = new Transit();
        node = new Premises(
                settings.pod(),
                inventory,
                directory,
                new Bookkeeper(settings.pod(), settings.memoryMib(), directory, inventory, transit),
                transit,
                settings.scratch(),
                settings.caller(),
                settings.log());
        drain = new Drain(
                node,
                new Sender(node, link),
                () -> Clients.asking(
                                "list the other nodes",
                                () -> client.pods()
                                        .withLabel(NodePod.LABEL, settings.service())
                                        .list())
                        .getItems()
                        .stream()
                        .map(NodePod::of)
                        .filter(peer -> peer.takesWork() && !peer.name().equals(settings.pod()))
                        .toList());
    }

    public Fleet fleet() {
        return node.books();
    }

    /** Clears up after an earlier daemon, and keeps the books from then on. */
    public Chore start() {
        try {
            Folders.delete(node.scratch());
            Files.createDirectories(node.scratch());
        } catch (IOException e) {
            throw RametException.cannot("clear " + node.scratch(), e);
        }
        Snapshots snapshots = node.inventory().snapshots();
        snapshots.list().stream()
                .map(SnapshotInfo::name)
                .filter(name -> name.matches(Pattern.quote(Sender.TAGS) + "[0-9a-f]{32}"))
                .forEach(name -> snapshots.remove(name, true));
        node.books().recover(node.log());
        return new Chore("keeping the directory", node.books()::syncAll, node.log());
    }

    public void drain() {
        isDraining = true;
        drain.run(requests);
    }

    @Override
    public boolean handle(Exchange exchange, HttpApp apps) throws IOException {
        try (NameLocks.Hold _ = requests.begin()) {
            Subject subject = Subject.of(exchange, node.inventory().tenants());
            if (subject.action() != Subject.Action.TRAFFIC && handleOwn(exchange)) {
                return true;
            }
            try (Transit.Visit visit = node.transit().visit(subject.keys())) {
                if (visit.elsewhere().isPresent()) {
                    try (NodeLink.Connection connection =
                            link.connect(visit.elsewhere().get())) {
                        connection.relay(exchange);
                    }
                    return true;
                }
                boolean isAnswered = apps.handle(exchange);
                if (subject.action() == Subject.Action.REMOVE || exchange.path().endsWith("/pause")) {
                    Optional.ofNullable(subject.tenant()).ifPresent(this::giveBack);
                }
                return isAnswered;
            }
        }
    }

    /** Before the answer, so that the client's next create finds the room on any node. */
    private void giveBack(Tenant tenant) {
        try {
            node.books().announce(tenant.id());
        } catch (RametException e) {
            // The request itself has succeeded, and the books are tried again every second.
        }
    }

    private boolean handleOwn(Exchange exchange) throws IOException {
        switch (exchange.path()) {
            case "/healthz" -> exchange.reply(204);
            case Drain.ROOM_PATH -> {
                admitPeer(exchange);
                exchange.reply(
                        200,
                        "text/plain",
                        Integer.toString(node.books().freeMib()).getBytes(UTF_8));
            }
            case Parcel.PATH -> {
                admitPeer(exchange);
                new Receiver(node).receive(exchange.body(Long.MAX_VALUE));
                exchange.reply(204);
            }
            default -> {
                return false;
            }
        }
        return true;
    }

    private void admitPeer(Exchange exchange) {
        if (exchange.tenant().limits().isPresent()) {
            throw RametException.forbidden("only the owner may use this path");
        }
        if (isDraining) {
            throw RametException.unavailable("this node is ending");
        }
    }
}
