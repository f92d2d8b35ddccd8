package dev.ramet.kubernetes.internal.gateway;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.RametException;
import dev.ramet.kubernetes.internal.directory.Chore;
import dev.ramet.kubernetes.internal.directory.Entry;
import dev.ramet.kubernetes.internal.directory.Holding;
import dev.ramet.kubernetes.internal.directory.NodeLink;
import dev.ramet.kubernetes.internal.directory.NodePod;
import dev.ramet.kubernetes.internal.directory.Subject;
import dev.ramet.kubernetes.internal.directory.UnderWay;
import dev.ramet.support.Json;
import dev.ramet.support.NameLocks;
import dev.ramet.support.http.Exchange;
import dev.ramet.support.http.HttpApp;
import dev.ramet.support.http.HttpError;
import dev.ramet.support.http.HttpFilter;
import dev.ramet.support.http.MetricsText;
import dev.ramet.support.http.SandboxAddress;
import dev.ramet.support.service.Tenant;
import dev.ramet.support.service.Tenants;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Takes every request to a gateway's port, and passes it to the node that has what it names. */
public final class Gateway implements HttpFilter {
    private static final int MAX_NODES_TRIED = 3;

    private final ClusterView view;
    private final NodeLink link;
    private final Tenants tenants;
    private final Placement placement;
    private final UnderWay requests = new UnderWay();
    private final Metrics metrics = new Metrics();

    public Gateway(ClusterView view, NodeLink link, Tenants tenants) {
        this.view = view;
        this.link = link;
        this.tenants = tenants;
        placement = new Placement(view);
    }

    public Chore start(Consumer<String> log) {
        return new Chore("looking for lost nodes", new Sweeper(view, link, tenants, log)::sweep, log);
    }

    public void drain() {
        requests.awaitQuiet();
    }

    @Override
    public boolean handle(Exchange exchange, HttpApp apps) throws IOException {
        if (SandboxAddress.of(exchange).isEmpty() && handleOwn(exchange)) {
            return true;
        }
        try (NameLocks.Hold _ = requests.begin()) {
            route(exchange);
        } catch (RametException e) {
            refuse(exchange, HttpError.of(e));
        } catch (HttpError e) {
            refuse(exchange, e);
        }
        return true;
    }

    private boolean handleOwn(Exchange exchange) throws IOException {
        switch (exchange.path()) {
            case "/healthz" -> exchange.reply(204);
            case "/metrics" -> {
                if (exchange.tenant().limits().isPresent()) {
                    throw RametException.forbidden("only the owner may read the metrics");
                }
                exchange.reply(200, MetricsText.CONTENT_TYPE, metrics.text(view, placement, requests.count()));
            }
            default -> {
                return false;
            }
        }
        return true;
    }

    private void route(Exchange exchange) throws IOException {
        Subject subject = Subject.of(exchange, tenants);
        if (subject.action() != Subject.Action.TRAFFIC) {
            Refusals.check(exchange, subject);
        }
        Tenant tenant = subject.tenant();
        if (subject.action() == Subject.Action.LIST && tenant != null) {
            List<NodePod> nodes =
                    view.nodesOf(tenant.id()).stream().map(view::pod).toList();
            if (!nodes.isEmpty()) {
                new Lists(view, link).answer(exchange, tenant, nodes);
                metrics.count(Metrics.Outcome.LISTED);
                return;
            }
        }
        Optional<Entry> entry = subject.hints().stream()
                .flatMap(hint -> view.known(hint).stream())
                .filter(found -> !found.isLost() && found.holding().kind() != Holding.Kind.REQUEST)
                .findFirst()
                .or(() -> Optional.ofNullable(subject.key()).flatMap(view::find))
                .filter(found -> tenant == null || found.holding().tenant().equals(tenant.id()));
        if (entry.isEmpty()) {
            // Any node says that there is no such thing, in the right words.
            toAnyNode(exchange, subject);
        } else {
            toHolder(exchange, subject, entry.get());
        }
    }

    private void toHolder(Exchange exchange, Subject subject, Entry entry) throws IOException {
        if (entry.isLost() && subject.action() == Subject.Action.REMOVE) {
            view.directory().remove(entry);
            metrics.count(Metrics.Outcome.LOST);
            exchange.reply(204);
            return;
        }
        if (entry.isLost()) {
            throw HttpError.lost("%s was lost with its node at %s"
                    .formatted(entry.holding(), entry.since().truncatedTo(ChronoUnit.SECONDS)));
        }
        NodeLink.Connection connection;
        try {
            connection = link.connect(view.pod(entry.node()));
        } catch (RametException e) {
            // The watch may be behind.
            Entry now = view.directory()
                    .read(entry.holding().key())
                    .filter(found -> !found.isOn(entry.node()))
                    .orElseThrow(() -> e);
            toHolder(exchange, subject, now);
            return;
        }
        relay(exchange, connection);
    }

    /** A node may be silent for a while before Kubernetes notices, so others are tried. */
    private void toAnyNode(Exchange exchange, Subject subject) throws IOException {
        Set<String> silent = new HashSet<>();
        while (true) {
            try (Placement.Choice choice = placement.choose(silent)) {
                NodeLink.Connection connection;
                try {
                    connection = link.connect(choice.node());
                } catch (RametException e) {
                    silent.add(choice.node().name());
                    if (silent.size() == MAX_NODES_TRIED) {
                        throw e;
                    }
                    continue;
                }
                try (connection) {
                    String node = pin(subject, choice.node().name());
                    relay(exchange, node.equals(choice.node().name()) ? connection : link.connect(view.pod(node)));
                }
                return;
            }
        }
    }

    /** The node of a create that has an idempotency key: the chosen one, unless an earlier try has gone to another. */
    private String pin(Subject subject, String chosen) {
        if (subject.request() == null || subject.tenant() == null) {
            return chosen;
        }
        return view.directory()
                .add(new Holding(Holding.Kind.REQUEST, subject.tenant().id(), subject.request(), List.of()), chosen)
                .node();
    }

    private void relay(Exchange exchange, NodeLink.Connection connection) throws IOException {
        metrics.count(Metrics.Outcome.RELAYED);
        try (connection) {
            connection.relay(exchange);
        }
    }

    /** E2B's clients know a sandbox that does not run by the status 502. */
    private void refuse(Exchange exchange, HttpError error) throws IOException {
        boolean isLost = error.kind().equals("lost");
        metrics.count(
                isLost
                        ? Metrics.Outcome.LOST
                        : error.status() == 503 ? Metrics.Outcome.UNAVAILABLE : Metrics.Outcome.REFUSED);
        if (!Subject.isE2bs(exchange)) {
            throw error;
        }
        int status = isLost && SandboxAddress.of(exchange).isPresent() ? 502 : error.status();
        ObjectNode json = Json.MAPPER.createObjectNode().put("code", status).put("message", error.getMessage());
        exchange.reply(status, "application/json", Json.MAPPER.writeValueAsBytes(json));
    }
}
