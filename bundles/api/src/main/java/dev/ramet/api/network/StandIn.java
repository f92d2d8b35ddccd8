package dev.ramet.api.network;

import dev.ramet.api.RametException;

/**
 * An outside host that a server on this host's loopback plays. The name resolves to the guest's gateway, which passes
 * connections to that port on. Names that share a port share a server.
 */
public record StandIn(String host, int port, int hostPort) {
    public static final int MAX_COUNT = 64;
    private static final int DNS_PORT = 53;

    public StandIn {
        Destination name = new Destination(host, PublishedPort.requirePort(port));
        if (name.range().isPresent() || name.target().startsWith("*") || port == DNS_PORT) {
            throw RametException.invalid("a stand-in has one host name, and any port but 53; not " + name);
        }
        host = name.target();
        PublishedPort.requirePort(hostPort);
    }
}
