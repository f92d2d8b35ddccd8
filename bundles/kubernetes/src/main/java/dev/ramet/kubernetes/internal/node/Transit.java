package dev.ramet.kubernetes.internal.node;

import dev.ramet.api.RametException;
import dev.ramet.kubernetes.internal.directory.Holding;
import dev.ramet.kubernetes.internal.directory.NodePod;
import dev.ramet.support.Changes;
import dev.ramet.support.NameLocks;
import dev.ramet.support.Timeouts;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Holds requests back while what they name is leaving or arriving, and remembers where it has gone. */
final class Transit {
    /** How long the requests that are under way get to end before a move breaks them. */
    private static final Duration GRACE = Timeouts.seconds(3);

    private final Changes changes = new Changes(this);
    private final Set<String> moving = new HashSet<>();
    private final List<String> inUse = new ArrayList<>();
    private final Map<String, NodePod> gone = new HashMap<>();

    /** A request's stay. It belongs on another node if that is given. */
    record Visit(Optional<NodePod> elsewhere, Runnable end) implements AutoCloseable {
        @Override
        public void close() {
            end.run();
        }
    }

    synchronized Visit visit(List<String> keys) {
        changes.await(() -> Collections.disjoint(moving, keys));
        inUse.addAll(keys);
        return new Visit(keys.stream().map(gone::get).filter(Objects::nonNull).findFirst(), () -> leave(keys));
    }

    synchronized NameLocks.Hold begin(Holding holding) {
        changes.await(() -> !has(holding));
        moving.addAll(holding.keys());
        try {
            changes.await(() -> Collections.disjoint(inUse, holding.keys()), GRACE);
        } catch (RametException cancelled) {
            end(holding);
            throw cancelled;
        }
        return () -> end(holding);
    }

    synchronized boolean has(Holding holding) {
        return moving.contains(holding.key());
    }

    /** Only a node that is ending sends anything away, so these need not be forgotten. */
    synchronized void forward(Holding holding, NodePod node) {
        holding.keys().forEach(key -> gone.put(key, node));
    }

    private synchronized void leave(List<String> keys) {
        keys.forEach(inUse::remove);
        changes.announce();
    }

    private synchronized void end(Holding holding) {
        holding.keys().forEach(moving::remove);
        changes.announce();
    }
}
