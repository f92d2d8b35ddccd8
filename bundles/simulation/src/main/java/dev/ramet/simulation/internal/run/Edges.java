package dev.ramet.simulation.internal.run;

import dev.ramet.api.network.LinkCondition;
import dev.ramet.api.sim.FaultFamily;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/** The faults that are in force on each edge. They add up. */
public final class Edges {
    /** Its ends are in name order. */
    public record Edge(String one, String other) {
        boolean touches(String service) {
            return one.equals(service) || other.equals(service);
        }
    }

    private final Map<Edge, List<LinkCondition>> active = new HashMap<>();
    private final BiConsumer<Edge, LinkCondition> set;

    public Edges(BiConsumer<Edge, LinkCondition> set) {
        this.set = set;
    }

    public synchronized FaultFamily.Healing impair(String service, String dependency, LinkCondition condition) {
        Edge edge = service.compareTo(dependency) < 0 ? new Edge(service, dependency) : new Edge(dependency, service);
        List<LinkCondition> own = active.computeIfAbsent(edge, _ -> new ArrayList<>());
        own.add(condition);
        apply(edge, own);
        return () -> {
            synchronized (this) {
                own.remove(condition);
                apply(edge, own);
            }
        };
    }

    /** Applies the faults of a service's edges again, after it has lost them in a restart. */
    synchronized void setAgain(String service) {
        active.forEach((edge, own) -> {
            if (edge.touches(service)) {
                apply(edge, own);
            }
        });
    }

    private void apply(Edge edge, List<LinkCondition> own) {
        set.accept(edge, own.stream().reduce(LinkCondition.SOUND, LinkCondition::and));
    }
}
