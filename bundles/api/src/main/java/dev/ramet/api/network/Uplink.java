package dev.ramet.api.network;

import dev.ramet.api.process.Program;
import java.util.List;

/**
 * How a VM's router reaches the outside: by an interface named {@link #INTERFACE}, with a default route, which the
 * helpers make.
 *
 * @param addresses by which the host or its neighbours know the VM
 * @param inbound ports that also arrive on the interface, at their guest port's number, and so keep their client's address
 * @param helpers started one after the other, each once the one before is ready
 */
public record Uplink(Ipv6 ipv6, List<String> addresses, List<PublishedPort> inbound, List<Helper> helpers) {
    public static final String INTERFACE = "uplink";

    /** That of the guest's interfaces, and so the largest packet that the router sends on. */
    public static final int MTU = 65520;

    public Uplink {
        addresses = List.copyOf(addresses);
        inbound = List.copyOf(inbound);
        helpers = List.copyOf(helpers);
    }

    /** What the interface carries beside IPv4. */
    public sealed interface Ipv6 {
        /** Nothing. */
        record None() implements Ipv6 {}

        /** The guest has a private address, and the router sends its packets under the interface's. */
        record Translated() implements Ipv6 {}

        /** The guest has this address, and takes connections to it. */
        record Routed(Subnet address) implements Ipv6 {}
    }

    /**
     * A program that is ready once it prints something or exits with status 0. Any other exit before that fails the
     * start. One outside the namespaces finds them as {@code userns} and {@code netns} in its folder.
     */
    public record Helper(Program program, boolean insideNamespaces) {}
}
