package dev.ramet.support.http;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A port of a sandbox of E2B's API. */
public record SandboxAddress(String sandbox, int port) {
    /** The port at which the clients expect commands and files. */
    public static final int ENVD = 49_983;

    public static final String SANDBOX_HEADER = "E2b-Sandbox-Id";
    public static final String PORT_HEADER = "E2b-Sandbox-Port";

    private static final Pattern HOST = Pattern.compile("([0-9]{1,5})-([0-9a-f]{24})\\..*");

    /** From a host name of the form {@code PORT-ID.DOMAIN}, or from headers. A port that is no number is zero. */
    public static Optional<SandboxAddress> of(Exchange exchange) {
        Matcher host = HOST.matcher(exchange.header("Host").orElse(""));
        if (host.matches()) {
            return Optional.of(new SandboxAddress(host.group(2), Integer.parseInt(host.group(1))));
        }
        return exchange.header(SANDBOX_HEADER)
                .map(id -> new SandboxAddress(
                        id,
                        exchange.header(PORT_HEADER)
                                .map(port -> port.matches("[0-9]{1,5}") ? Integer.parseInt(port) : 0)
                                .orElse(ENVD)));
    }
}
