package dev.ramet.api.sim;

import java.util.Map;
import org.osgi.annotation.versioning.ConsumerType;

/** A kind of fault that simulation files may allow. Register one as a service. */
@ConsumerType
public interface FaultFamily {
    String name();

    Scope scope();

    /** By name, with the bounds that hold where a file gives none. A seed picks a value between them. */
    default Map<String, Parameter> parameters() {
        return Map.of();
    }

    /** Returns once the fault holds. The result is called once, when its time is up, unless the run is given up first. */
    Healing inject(Fault fault, Testbed system);

    /** Whether it acts on a guest's own clock or disk cache, which a sandbox does not have. */
    default boolean needsMachine() {
        return false;
    }

    /** Whether it needs an {@link ExactTestbed}, and so {@code --exact}. */
    default boolean needsExactRun() {
        return false;
    }

    /** What a fault strikes. Faults of one service take turns; those of an edge may overlap. */
    enum Scope {
        EDGE,
        SERVICE
    }

    /** How a file writes a parameter. */
    enum Unit {
        MILLISECONDS,
        BYTES,
        NUMBER
    }

    /** Both bounds are included. */
    record Parameter(Unit unit, long least, long most) {}

    /** Ends a fault. */
    interface Healing {
        void heal();
    }
}
