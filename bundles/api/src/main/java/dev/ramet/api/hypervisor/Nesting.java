package dev.ramet.api.hypervisor;

import dev.ramet.api.Architecture;
import org.osgi.annotation.versioning.ConsumerType;

/** The ability of a {@link Hypervisor} to run a guest that runs VMs itself, and to keep those in its snapshots. */
@ConsumerType
public interface Nesting {
    /** Whether it can for guests of this architecture. */
    boolean nestsOn(Architecture architecture);
}
