package dev.ramet.kubernetes.internal.gateway;

import dev.ramet.kubernetes.internal.directory.Directory;
import dev.ramet.kubernetes.internal.directory.Entry;
import dev.ramet.kubernetes.internal.directory.Holding;
import dev.ramet.kubernetes.internal.directory.NodeLink;
import dev.ramet.kubernetes.internal.directory.NodePod;
import dev.ramet.support.Parallel;
import dev.ramet.support.service.Tenants;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Marks what went with a lost node, and clears old leases away. Every gateway does it, and of two that meet, one changes nothing. */
record Sweeper(ClusterView view, NodeLink link, Tenants tenants, Consumer<String> log) {
    private static final Duration LOST_ARE_KEPT = Duration.ofHours(1);

    /** By then a create has ended, and what it has made bears its key. */
    private static final Duration REQUESTS_ARE_KEPT = Duration.ofMinutes(10);

    private static final int PROBES_AT_ONCE = 16;

    void sweep() {
        Directory directory = view.directory();
        List<String> suspects = Stream.concat(
                        view.entries().stream().filter(entry -> !entry.isLost()).map(Entry::node),
                        view.ledgers().stream().flatMap(ledger -> ledger.shares().keySet().stream()))
                .distinct()
                .filter(node -> mayBeLost(view.knownPod(node)))
                .toList();
        Parallel.forEach(suspects, PROBES_AT_ONCE, node -> {
            if (isLost(node)) {
                writeOff(node);
            }
        });
        Instant now = Instant.now();
        view.entries().stream()
                .filter(entry -> entry.isLost()
                        ? entry.since().plus(LOST_ARE_KEPT).isBefore(now)
                        : isRequest(entry)
                                && entry.since().plus(REQUESTS_ARE_KEPT).isBefore(now))
                .forEach(directory::remove);
        view.ledgers().stream()
                .filter(ledger -> ledger.shares().isEmpty()
                        && tenants.withId(ledger.tenant()).isEmpty())
                .forEach(ledger -> ledger.remove(directory.leases()));
    }

    /** Only Kubernetes gives a pod up, so none that is called lost here ever serves again. One that still answers is draining. */
    private boolean isLost(String node) {
        Optional<NodePod> pod = view.readPod(node);
        return mayBeLost(pod) && pod.filter(link::answers).isEmpty();
    }

    private static boolean mayBeLost(Optional<NodePod> pod) {
        return pod.isEmpty() || (pod.get().isLeaving() && !pod.get().isReady());
    }

    /** The quota is given back first, so that a client who learns of the loss can make another at once. */
    private void writeOff(String node) {
        Directory directory = view.directory();
        view.ledgers().stream()
                .filter(ledger -> ledger.shares().containsKey(node))
                .forEach(ledger -> ledger.report(directory.leases(), node, null));
        for (Entry entry : view.entries()) {
            if (entry.isOn(node) && isRequest(entry)) {
                directory.remove(entry);
            } else if (entry.isOn(node)) {
                directory.markLost(entry).ifPresent(_ -> log.accept(entry.holding() + " was lost with " + node));
            }
        }
    }

    private static boolean isRequest(Entry entry) {
        return entry.holding().kind() == Holding.Kind.REQUEST;
    }
}
