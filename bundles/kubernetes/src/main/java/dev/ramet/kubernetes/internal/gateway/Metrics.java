package dev.ramet.kubernetes.internal.gateway;

import static java.util.Objects.requireNonNull;

import dev.ramet.kubernetes.internal.directory.Entry;
import dev.ramet.kubernetes.internal.directory.Holding;
import dev.ramet.kubernetes.internal.directory.NodePod;
import dev.ramet.support.http.MetricsText;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A gateway's figures, in Prometheus's text format. */
final class Metrics {
    /** What became of a request. */
    enum Outcome {
        RELAYED,
        LISTED,
        LOST,
        UNAVAILABLE,
        REFUSED
    }

    private final Map<Outcome, LongAdder> requests = new EnumMap<>(Outcome.class);

    Metrics() {
        Stream.of(Outcome.values()).forEach(outcome -> requests.put(outcome, new LongAdder()));
    }

    void count(Outcome outcome) {
        requireNonNull(requests.get(outcome)).increment();
    }

    byte[] text(ClusterView view, Placement placement, int underWay) {
        MetricsText text = new MetricsText();
        text.begin("gateway_requests_total", "counter", "Requests to this gateway, by what became of them.");
        requests.forEach((outcome, count) ->
                text.add(count.sum(), "outcome", outcome.name().toLowerCase(Locale.ROOT)));
        text.gauge("gateway_requests_under_way", "Requests and streams that are open.", underWay);
        text.begin("cluster_holdings", "gauge", "What all tokens have.");
        for (Holding.Kind kind : List.of(Holding.Kind.SANDBOX, Holding.Kind.VM, Holding.Kind.SNAPSHOT)) {
            view.entries().stream()
                    .filter(entry -> entry.holding().kind() == kind)
                    .collect(Collectors.partitioningBy(Entry::isLost, Collectors.counting()))
                    .forEach(
                            (isLost, count) -> text.add(count, "kind", kind.word(), "state", isLost ? "lost" : "held"));
        }
        text.begin("cluster_nodes", "gauge", "Node pods, by whether they take new sandboxes.");
        view.pods().stream()
                .collect(Collectors.partitioningBy(NodePod::takesWork, Collectors.counting()))
                .forEach((isReady, count) -> text.add(count, "ready", isReady.toString()));
        long mib =
                placement.reservedMib().values().stream().mapToLong(one -> one).sum();
        return text.gauge("cluster_reserved_bytes", "The memory of all VMs.", mib << 20)
                .bytes();
    }
}
