package dev.ramet.api.network;

import org.osgi.annotation.versioning.ConsumerType;

/** The ability of a {@link NetworkMode} to use {@link NetworkSpec#ipv6}. */
@ConsumerType
public interface Addressing {
    /** Refuses, before anything is made, what it could not plan. */
    void check(NetworkSpec.Ipv6 asked);
}
