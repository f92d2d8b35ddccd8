package dev.ramet.api.network;

import dev.ramet.api.RametException;
import java.util.Objects;

/**
 * A guest port that the host offers.
 *
 * @param hostIp a numeric address; in a request, also {@link #ANY_LOOPBACK} or {@link #OWN_LOOPBACK}
 * @param hostPort in a request, zero asks for any free port
 */
public record PublishedPort(String hostIp, int hostPort, int guestPort, Protocol protocol) {
    public static final String LOOPBACK = "127.0.0.1";

    /** No address was given. That means {@link #LOOPBACK}, unless {@link #onOwnAddress} changes it. */
    public static final String ANY_LOOPBACK = "";

    /** A loopback address of the VM's own, so that many VMs can use one port. */
    public static final String OWN_LOOPBACK = "own";

    private static final int MAX_PORT = 65535;

    public PublishedPort {
        Objects.requireNonNull(protocol);
        requirePort(guestPort);
        if (hostPort != 0) {
            requirePort(hostPort);
        }
        if (!hostIp.equals(ANY_LOOPBACK) && !hostIp.equals(OWN_LOOPBACK)) {
            hostIp = Subnet.parse(hostIp.replace('/', '?')).address();
        } else if (hostIp.equals(ANY_LOOPBACK) && hostPort == 0) {
            hostIp = LOOPBACK;
        }
    }

    public PublishedPort at(String address, int port) {
        return new PublishedPort(address, port, guestPort, protocol);
    }

    /** The same request on {@link #OWN_LOOPBACK}, unless it names an address. */
    public PublishedPort onOwnAddress() {
        return hostIp.equals(ANY_LOOPBACK) || (hostIp.equals(LOOPBACK) && hostPort == 0)
                ? at(OWN_LOOPBACK, hostPort)
                : this;
    }

    /** As {@code IP:PORT}, with brackets around an IPv6 address. */
    public String hostSide() {
        return (hostIp.contains(":") ? "[" + hostIp + "]" : hostIp) + ":" + hostPort;
    }

    static int requirePort(int port) {
        if (port < 1 || port > MAX_PORT) {
            throw RametException.invalid("a port must be between 1 and " + MAX_PORT);
        }
        return port;
    }
}
