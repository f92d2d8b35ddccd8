package dev.ramet.simulation.internal.exact;

import dev.ramet.api.exact.ExactMachine;
import dev.ramet.simulation.internal.file.Plan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The moments from which a search may branch. It favours those that few runs have reached, and that it has tried least. */
final class Frontier implements AutoCloseable {
    /** Each holds the memory that its run had written, on the disk. */
    private static final int MAX_NODES = 48;

    private static final int MAX_SIGNS = 200_000;

    /** A run from the start counts as a moment that this many have reached. */
    private static final int COMMONNESS_OF_THE_START = 4;

    /** A moment, with the plan and the turns that led there, and what was new in it. */
    static final class Node {
        final ExactMachine.Moment moment;
        final Plan path;
        final Tape.Past past;
        final long atNanos;
        private final List<Sign> signs;
        private long tries;
        private int users;

        Node(ExactMachine.Moment moment, Plan path, Tape.Past past, long atNanos, List<Sign> signs) {
            this.moment = moment;
            this.path = path;
            this.past = past;
            this.atNanos = atNanos;
            this.signs = signs;
        }
    }

    private final List<Node> nodes = new ArrayList<>();
    private final Map<Sign, Integer> runsThatReached = new HashMap<>();
    private long starts;

    /** To be called once for each sign of a run. Returns whether no run has shown it before. */
    synchronized boolean count(Sign sign) {
        return (runsThatReached.size() < MAX_SIGNS || runsThatReached.containsKey(sign))
                && runsThatReached.merge(sign, 1, Integer::sum) == 1;
    }

    synchronized int signs() {
        return runsThatReached.size();
    }

    synchronized void add(Node node) {
        if (nodes.size() >= MAX_NODES) {
            nodes.stream()
                    .filter(other -> other.users == 0)
                    .max(Comparator.comparingLong(this::cost))
                    .ifPresent(worst -> {
                        nodes.remove(worst);
                        worst.moment.close();
                    });
        }
        nodes.add(node);
    }

    /** Empty for a run from the start. A node must be given back. */
    synchronized Optional<Node> choose() {
        Optional<Node> chosen = nodes.reversed().stream()
                .min(Comparator.comparingLong(this::cost))
                .filter(node -> cost(node) < cost(starts, COMMONNESS_OF_THE_START));
        chosen.ifPresentOrElse(
                node -> {
                    node.tries++;
                    node.users++;
                },
                () -> starts++);
        return chosen;
    }

    synchronized void giveBack(Node node) {
        node.users--;
    }

    private long cost(Node node) {
        return cost(
                node.tries,
                node.signs.stream().mapToInt(runsThatReached::get).min().orElseThrow());
    }

    private static long cost(long tries, long commonness) {
        return (1 + tries) * commonness * commonness;
    }

    @Override
    public synchronized void close() {
        nodes.forEach(node -> node.moment.close());
    }
}
