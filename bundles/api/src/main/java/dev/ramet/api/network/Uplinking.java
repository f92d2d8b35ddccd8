package dev.ramet.api.network;

import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * The ability of a {@link NetworkMode} to join a VM's router to the outside. The router is a network namespace of the
 * VM's own, in which Ramet makes the taps, answers DNS, relays published ports and enforces the egress policy.
 */
@ConsumerType
public interface Uplinking {
    /** Called before each start. What outlasts the namespace and the helpers must be registered with the site. */
    Uplink plan(Site site);

    /**
     * An uplink for a trial, without which the mode does not count as available. Its helpers run on a make-believe host:
     * an empty network namespace, whose own IPv4 address they must let a guest reach. Planning it must not change the
     * real host. A mode that cannot work in such a namespace gives none, and is taken at its word.
     */
    default Optional<Uplink> planTrial(Site site) {
        return Optional.empty();
    }

    /** Whether Ramet is to carry outgoing TCP itself, over sockets of the user. The uplink then gets all else. */
    default boolean leavesTcpToRamet() {
        return false;
    }
}
