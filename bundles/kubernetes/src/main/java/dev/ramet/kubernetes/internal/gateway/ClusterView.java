package dev.ramet.kubernetes.internal.gateway;

import dev.ramet.api.RametException;
import dev.ramet.kubernetes.internal.client.Clients;
import dev.ramet.kubernetes.internal.directory.Directory;
import dev.ramet.kubernetes.internal.directory.Entry;
import dev.ramet.kubernetes.internal.directory.Leases;
import dev.ramet.kubernetes.internal.directory.Ledger;
import dev.ramet.kubernetes.internal.directory.NodePod;
import dev.ramet.support.Changes;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** The service's leases and node pods, as the API server's watches have told of them. */
public final class ClusterView implements AutoCloseable {
    /** Requests to a sandbox's ports need no token, so strangers can ask for ids that do not exist. */
    private static final int LOOKUPS_AT_ONCE = 4;

    /** No lease is named by a VM's id, so a new one's must come by the watch. */
    private static final Pattern BY_ID = Pattern.compile("vm/.*/[0-9a-f]{64}");

    private static final Duration WATCH_LAG = Timeouts.seconds(1);

    private final KubernetesClient client;
    private final Directory directory;
    private final Consumer<String> log;
    private final Map<String, Entry> entries = new ConcurrentHashMap<>();
    private final Map<String, Entry> byAlias = new ConcurrentHashMap<>();
    private final Map<String, Ledger> ledgers = new ConcurrentHashMap<>();
    private final Map<String, NodePod> pods = new ConcurrentHashMap<>();
    private final Semaphore lookups = new Semaphore(LOOKUPS_AT_ONCE, true);
    private final Changes changes = new Changes(this);
    private final Undo watches;

    public ClusterView(KubernetesClient client, String service, Consumer<String> log) {
        this.client = client;
        this.log = log;
        directory = new Directory(new Leases(client, service));
        try (Undo undo = new Undo()) {
            undo.add(directory.leases().follow(handler(this::noteLease)));
            undo.add(Clients.asking(
                    "follow the nodes",
                    () -> client.pods().withLabel(NodePod.LABEL, service).inform(handler(this::notePod))));
            watches = undo.handOver();
        }
    }

    @Override
    public void close() {
        watches.close();
    }

    Directory directory() {
        return directory;
    }

    Collection<Entry> entries() {
        return entries.values();
    }

    Collection<Ledger> ledgers() {
        return ledgers.values();
    }

    Collection<NodePod> pods() {
        return pods.values();
    }

    Set<String> nodesOf(String tenant) {
        return ledgers.getOrDefault(tenant, Ledger.empty(tenant)).shares().keySet();
    }

    /** Without asking the API server. What a request has made comes before the entry of that request. */
    Optional<Entry> known(String key) {
        return Optional.ofNullable(byAlias.getOrDefault(key, entries.get(key)));
    }

    /** Even one that was made a moment ago. */
    Optional<Entry> find(String key) {
        if (BY_ID.matcher(key).matches() && known(key).isEmpty()) {
            return awaitKnown(key);
        }
        return known(key).or(() -> lookUp(() -> directory.read(key)));
    }

    Optional<NodePod> knownPod(String name) {
        return Optional.ofNullable(pods.get(name));
    }

    /** As the API server has it now. */
    Optional<NodePod> readPod(String name) {
        return lookUp(() -> Clients.asking(
                        "read the pod " + name,
                        () -> Optional.ofNullable(client.pods().withName(name).get())))
                .map(NodePod::of);
    }

    NodePod pod(String name) {
        return knownPod(name)
                .or(() -> readPod(name))
                .orElseThrow(() -> RametException.unavailable("the node " + name + " has gone"));
    }

    private synchronized Optional<Entry> awaitKnown(String key) {
        changes.await(() -> known(key).isPresent(), WATCH_LAG);
        return known(key);
    }

    private <T> T lookUp(Supplier<T> request) {
        try {
            lookups.acquire();
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
        try {
            return request.get();
        } finally {
            lookups.release();
        }
    }

    private synchronized void noteLease(Lease lease, boolean exists) {
        if (Ledger.isOne(lease)) {
            Ledger ledger = Ledger.of(lease);
            ledgers.compute(ledger.tenant(), (_, _) -> exists ? ledger : null);
            return;
        }
        Entry entry = Entry.of(lease);
        String key = entry.holding().key();
        entries.compute(key, (_, _) -> exists ? entry : null);
        for (String alias : entry.holding().aliases()) {
            // A repeated request may have given the alias to what it made in the place of a lost one.
            byAlias.compute(
                    alias,
                    (_, other) -> other != null && !other.holding().key().equals(key) && (!exists || entry.isLost())
                            ? other
                            : exists ? entry : null);
        }
        changes.announce();
    }

    private void notePod(Pod pod, boolean exists) {
        pods.compute(pod.getMetadata().getName(), (_, _) -> exists ? NodePod.of(pod) : null);
    }

    private <T> ResourceEventHandler<T> handler(BiConsumer<T, Boolean> note) {
        return new ResourceEventHandler<>() {
            @Override
            public void onAdd(T object) {
                pass(object, true);
            }

            @Override
            public void onUpdate(T before, T object) {
                pass(object, true);
            }

            @Override
            public void onDelete(T object, boolean isStale) {
                pass(object, false);
            }

            private void pass(T object, boolean exists) {
                try {
                    note.accept(object, exists);
                } catch (RametException e) {
                    log.accept(String.valueOf(e.getMessage()));
                }
            }
        };
    }
}
