package dev.ramet.api.network;

import dev.ramet.api.RametException;
import java.time.Instant;
import java.util.List;

/**
 * A secret, without its value.
 *
 * @param hosts the servers that may be sent the value, each with its port
 */
public record SecretInfo(String name, List<Destination> hosts, Instant created, Instant updated) {
    private static final int HTTPS_PORT = 443;
    private static final int MAX_HOSTS = 32;

    /** A secret as front ends show it. */
    public record Listed(String name, List<String> hosts, Instant created, Instant updated) {}

    public Listed listed() {
        return new Listed(name, hosts.stream().map(Destination::toString).toList(), created, updated);
    }

    /** Gives those that have no port that of HTTPS. */
    public static List<Destination> requireHosts(List<Destination> hosts) {
        if (hosts.isEmpty() || hosts.size() > MAX_HOSTS) {
            throw RametException.invalid("a secret has from 1 to " + MAX_HOSTS + " hosts");
        }
        for (Destination host : hosts) {
            if (host.range().isPresent() || !host.target().replace("*.", "").contains(".")) {
                throw RametException.invalid(
                        "a secret's host is a name such as api.example.com or *.example.com, not " + host.target());
            }
        }
        return hosts.stream()
                .map(host -> host.port() == 0 ? new Destination(host.target(), HTTPS_PORT) : host)
                .distinct()
                .toList();
    }
}
