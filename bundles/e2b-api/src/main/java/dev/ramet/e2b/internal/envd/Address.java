package dev.ramet.e2b.internal.envd;

import dev.ramet.support.http.Exchange;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A port of a sandbox. */
public record Address(String sandbox, int port) {
    /** The port at which the clients expect commands and files. */
    static final int ENVD = 49_983;

    static final String SANDBOX_HEADER = "E2b-Sandbox-Id";
    static final String PORT_HEADER = "E2b-Sandbox-Port";

    private static final Pattern HOST = Pattern.compile("([0-9]{1,5})-([0-9a-f]{24})\\..*");

    /** From a host name of the form {@code PORT-ID.DOMAIN}, or from headers. A port that is no number is zero. */
    public static Optional<Address> of(Exchange exchange) {
        Matcher host = HOST.matcher(exchange.header("Host").orElse(""));
        if (host.matches()) {
            return Optional.of(new Address(host.group(2), Integer.parseInt(host.group(1))));
        }
        return exchange.header(SANDBOX_HEADER)
                .map(id -> new Address(
                        id,
                        exchange.header(PORT_HEADER)
                                .map(port -> port.matches("[0-9]{1,5}") ? Integer.parseInt(port) : 0)
                                .orElse(ENVD)));
    }
}
