package dev.ramet.api.network;

import org.osgi.annotation.versioning.ConsumerType;

/**
 * The ability of a {@link NetworkMode} to join a VM's router to the outside. The router is a network namespace of the
 * VM's own, in which Ramet makes the taps, answers DNS, relays published ports and enforces the egress policy.
 */
@ConsumerType
public interface Uplinking {
    /** Called before each start. What outlasts the namespace and the helpers must be registered with the site. */
    Uplink plan(Site site);
}
