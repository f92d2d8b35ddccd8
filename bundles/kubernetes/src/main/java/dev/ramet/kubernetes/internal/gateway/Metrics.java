package dev.ramet.kubernetes.internal.gateway;

import static java.util.Objects.requireNonNull;

import dev.ramet.kubernetes.internal.directory.Entry;
import dev.ramet.kubernetes.internal.directory.Holding;
import dev.ramet.kubernetes.internal.directory.NodePod;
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

    String text(ClusterView view, Placement placement, int underWay) {
        StringBuilder text = new StringBuilder();
        begin(text, "gateway_requests_total", "counter", "Requests to this gateway, by what became of them.");
        requests.forEach((outcome, count) -> text.append("ramet_gateway_requests_total{outcome=\"%s\"} %d\n"
                .formatted(outcome.name().toLowerCase(Locale.ROOT), count.sum())));
        begin(text, "gateway_requests_under_way", "gauge", "Requests and streams that are open.");
        text.append("ramet_gateway_requests_under_way ").append(underWay).append('\n');
        begin(text, "cluster_holdings", "gauge", "What all tokens have.");
        for (Holding.Kind kind : List.of(Holding.Kind.SANDBOX, Holding.Kind.VM, Holding.Kind.SNAPSHOT)) {
            view.entries().stream()
                    .filter(entry -> entry.holding().kind() == kind)
                    .collect(Collectors.partitioningBy(Entry::isLost, Collectors.counting()))
                    .forEach((isLost, count) -> text.append("ramet_cluster_holdings{kind=\"%s\",state=\"%s\"} %d\n"
                            .formatted(kind.word(), isLost ? "lost" : "held", count)));
        }
        begin(text, "cluster_nodes", "gauge", "Node pods, by whether they take new sandboxes.");
        view.pods().stream()
                .collect(Collectors.partitioningBy(NodePod::takesWork, Collectors.counting()))
                .forEach((isReady, count) ->
                        text.append("ramet_cluster_nodes{ready=\"%s\"} %d\n".formatted(isReady, count)));
        begin(text, "cluster_reserved_bytes", "gauge", "The memory of all VMs.");
        long mib =
                placement.reservedMib().values().stream().mapToLong(one -> one).sum();
        return text.append("ramet_cluster_reserved_bytes ")
                .append(mib << 20)
                .append('\n')
                .toString();
    }

    private static void begin(StringBuilder text, String name, String type, String help) {
        text.append("# HELP ramet_%s %s\n# TYPE ramet_%s %s\n".formatted(name, help, name, type));
    }
}
