package dev.ramet.kubernetes.internal.node;

import dev.ramet.api.RametException;
import dev.ramet.kubernetes.internal.directory.Holding;
import dev.ramet.kubernetes.internal.directory.NodePod;
import dev.ramet.kubernetes.internal.directory.UnderWay;
import dev.ramet.support.Parallel;
import dev.ramet.support.Timeouts;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Empties a node that is ending. What finds no room waits, and carries on here meanwhile, since a new pod is as a rule on its way. */
final class Drain {
    static final String ROOM_PATH = "/cluster/room";

    private static final int MOVES_AT_ONCE = 4;
    private static final int MAX_TRIES = 3;
    private static final Duration BETWEEN_ROUNDS = Duration.ofSeconds(2);
    private static final Duration ROOM_TIMEOUT = Timeouts.seconds(5);

    private record Offer(String key, String peer) {}

    private final Premises node;
    private final Sender sender;
    private final Supplier<List<NodePod>> peers;
    /** Another node may take what one cannot, as when their processors differ. */
    private final Map<Offer, Integer> refusals = new ConcurrentHashMap<>();

    /** This node's own, after which a holding is given up. */
    private final Map<String, Integer> failures = new ConcurrentHashMap<>();

    private final Set<String> waiting = ConcurrentHashMap.newKeySet();

    Drain(Premises node, Sender sender, Supplier<List<NodePod>> peers) {
        this.node = node;
        this.sender = sender;
        this.peers = peers;
    }

    /** A request that was already on its way may still make something, so the node must be empty after its last. */
    void run(UnderWay requests) {
        try {
            do {
                while (!left().isEmpty()) {
                    if (!round()) {
                        return;
                    }
                    if (!left().isEmpty()) {
                        Thread.sleep(BETWEEN_ROUNDS);
                    }
                }
                requests.awaitQuiet();
            } while (!left().isEmpty());
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    private List<Holding> left() {
        return node.inventory().all().stream()
                .filter(holding -> failures.getOrDefault(holding.key(), 0) < MAX_TRIES)
                .toList();
    }

    /** False if this node has lost its rights, as it does when the whole service is removed. */
    private boolean round() {
        try {
            List<NodePod> targets = peers.get();
            Parallel.forEach(left(), MOVES_AT_ONCE, holding -> move(holding, targets));
            return true;
        } catch (RametException e) {
            node.log().accept(String.valueOf(e.getMessage()));
            return e.kind() != RametException.Kind.FORBIDDEN;
        }
    }

    private void move(Holding holding, List<NodePod> targets) {
        List<NodePod> shuffled = new ArrayList<>(targets);
        Collections.shuffle(shuffled);
        int neededMib = sender.memoryMibOf(holding);
        Optional<NodePod> target = shuffled.stream()
                .filter(peer -> refusals.getOrDefault(new Offer(holding.key(), peer.name()), 0) < MAX_TRIES)
                .filter(peer -> freeMib(peer) >= neededMib)
                .findFirst();
        if (target.isEmpty()) {
            if (waiting.add(holding.key())) {
                node.log().accept(holding + " waits for a node with room");
            }
            return;
        }
        try {
            sender.send(holding, target.get());
        } catch (RametException e) {
            node.log().accept("cannot move " + holding + ": " + e.getMessage());
            if (e.kind() == RametException.Kind.UNAVAILABLE) {
                refusals.merge(new Offer(holding.key(), target.get().name()), 1, Integer::sum);
            } else {
                failures.merge(holding.key(), 1, Integer::sum);
            }
        }
    }

    private int freeMib(NodePod peer) {
        try {
            return Integer.parseInt(
                    sender.ask(peer, ROOM_PATH, HttpRequest.newBuilder().timeout(ROOM_TIMEOUT)));
        } catch (RametException e) {
            return -1;
        }
    }
}
