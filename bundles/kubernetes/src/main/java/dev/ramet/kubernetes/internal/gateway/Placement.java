package dev.ramet.kubernetes.internal.gateway;

import dev.ramet.api.RametException;
import dev.ramet.kubernetes.internal.directory.NodePod;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Chooses the node for a request that names nothing: the ready one whose VMs have the least memory. */
final class Placement {
    /** What a create counts for until its node has written it into the ledger. */
    private static final int USUAL_MIB = 512;

    private final ClusterView view;
    private final Map<String, Integer> creating = new HashMap<>();

    /** A node that counts as busier until this is closed. */
    record Choice(NodePod node, Runnable end) implements AutoCloseable {
        @Override
        public void close() {
            end.run();
        }
    }

    Placement(ClusterView view) {
        this.view = view;
    }

    synchronized Choice choose(Set<String> passedOver) {
        Map<String, Integer> loads = reservedMib();
        List<NodePod> ready = new ArrayList<>(view.pods().stream()
                .filter(pod -> pod.takesWork() && !passedOver.contains(pod.name()))
                .toList());
        // Or all gateways would choose the same of several equals.
        Collections.shuffle(ready);
        NodePod node = ready.stream()
                .min(Comparator.comparingInt(
                        pod -> loads.getOrDefault(pod.name(), 0) + USUAL_MIB * creating.getOrDefault(pod.name(), 0)))
                .orElseThrow(() -> RametException.unavailable("no node is ready"));
        creating.merge(node.name(), 1, Integer::sum);
        return new Choice(node, () -> end(node));
    }

    /** By node. */
    Map<String, Integer> reservedMib() {
        Map<String, Integer> loads = new HashMap<>();
        view.ledgers()
                .forEach(ledger ->
                        ledger.shares().forEach((node, share) -> loads.merge(node, share.memoryMib(), Integer::sum)));
        return loads;
    }

    private synchronized void end(NodePod node) {
        creating.computeIfPresent(node.name(), (_, count) -> count == 1 ? null : count - 1);
    }
}
