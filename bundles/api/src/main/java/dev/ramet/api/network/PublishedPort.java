package dev.ramet.api.network;

import dev.ramet.api.RametException;
import java.net.Inet4Address;

/**
 * A guest port that the host offers.
 *
 * @param hostIp a numeric IPv4 address
 * @param hostPort in a request, zero asks for any free port
 */
public record PublishedPort(String hostIp, int hostPort, int guestPort, Protocol protocol) {
    public static final String LOOPBACK = "127.0.0.1";

    private static final int MAX_PORT = 65535;

    public PublishedPort {
        if (guestPort < 1 || guestPort > MAX_PORT || hostPort < 0 || hostPort > MAX_PORT) {
            throw new RametException("a port must be between 1 and " + MAX_PORT);
        }
        try {
            hostIp = Inet4Address.ofLiteral(hostIp).getHostAddress();
        } catch (IllegalArgumentException e) {
            throw new RametException("\"" + hostIp + "\" is not an IPv4 address", e);
        }
    }

    public PublishedPort withHostPort(int port) {
        return new PublishedPort(hostIp, port, guestPort, protocol);
    }
}
