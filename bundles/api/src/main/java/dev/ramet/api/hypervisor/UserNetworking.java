package dev.ramet.api.hypervisor;

import dev.ramet.api.network.PublishedPort;
import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * The ability of a {@link Hypervisor} to turn a guest's packets into its own sockets, with no tap. Its VMM then runs in the
 * host's network namespace, and must itself keep the guest from loopback and link-local addresses.
 */
@ConsumerType
public interface UserNetworking {
    /** The guest is {@code .15} in this /24, its gateway {@code .2} and its name server {@code .3}. */
    String NETWORK = "10.0.2.0";

    /**
     * What the VMM passes through.
     *
     * @param ports on IPv4 addresses
     * @param forwardLocalhost TCP ports of the gateway that lead to the host's loopback
     */
    record Settings(List<PublishedPort> ports, List<Integer> forwardLocalhost) {}
}
