package dev.ramet.api.network;

import dev.ramet.api.RametException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a guest may connect.
 *
 * @param target an address, a range, a host name, or {@code *.DOMAIN} for every name below a domain
 * @param port for TCP and UDP; zero for every port and protocol
 */
public record Destination(String target, int port) {
    /** Where clouds keep their metadata services. Only a rule that lies wholly within one of these opens it. */
    public static final List<Subnet> LINK_LOCAL =
            List.of(Subnet.parse("169.254.0.0/16"), Subnet.parse("fe80::/10"), Subnet.parse("fd00:ec2::/32"));

    private static final int MAX_NAME_LENGTH = 253;
    private static final Pattern HOST = Pattern.compile("(?:\\*\\.)?(?:[a-z0-9_-]{1,63}\\.)*[a-z0-9_-]{1,63}");
    private static final Pattern NUMERIC = Pattern.compile("[0-9.]+(?:/.*)?|[0-9a-f]*:.*");
    private static final Pattern WITH_PORT = Pattern.compile(
            "(?:\\[(?<bracketed>[^]]*)](?<length>/[0-9]+)?|(?<plain>[^:]*|.*/[0-9]+))(?::(?<port>[0-9]{1,9}))?");

    public Destination {
        target = target.toLowerCase(Locale.ROOT).replaceFirst("\\.$", "");
        if (NUMERIC.matcher(target).matches()) {
            target = Subnet.parse(target).toString();
        } else if (target.length() > MAX_NAME_LENGTH || !HOST.matcher(target).matches()) {
            throw RametException.invalid("\"" + target + "\" is not a host name, *.DOMAIN, address or range");
        }
        if (port != 0) {
            PublishedPort.requirePort(port);
        }
    }

    /** Reads {@code TARGET[:PORT]}. An IPv6 address before a port stands in brackets. */
    public static Destination parse(String text) {
        if (text.contains("://")) {
            throw RametException.invalid("\"" + text + "\" is a URL; give its host name, as in example.com:443");
        }
        Matcher parts = WITH_PORT.matcher(text.strip());
        if (!parts.matches()) {
            return new Destination(text.strip(), 0);
        }
        return new Destination(
                parts.group("plain") != null
                        ? parts.group("plain")
                        : parts.group("bracketed") + Objects.requireNonNullElse(parts.group("length"), ""),
                parts.group("port") == null ? 0 : PublishedPort.requirePort(Integer.parseInt(parts.group("port"))));
    }

    /** Empty if it is a name. */
    public Optional<Subnet> range() {
        return NUMERIC.matcher(target).matches() ? Optional.of(Subnet.parse(target)) : Optional.empty();
    }

    /** For a name in lower case, with no dot at its end. */
    public boolean covers(String name) {
        return target.startsWith("*.") ? name.endsWith(target.substring(1)) : name.equals(target) && range().isEmpty();
    }

    /** The same, on that port. */
    public boolean covers(String name, int wantedPort) {
        return covers(name) && (port == 0 || port == wantedPort);
    }

    /** Whether the rule opens what is closed to every other VM. */
    public boolean opensLinkLocal() {
        return range().stream().anyMatch(range -> LINK_LOCAL.stream().anyMatch(closed -> closed.contains(range)));
    }

    /** Whether this rule opens all that the other does. */
    boolean includes(Destination other) {
        boolean hasTarget = other.range()
                .map(inner -> range().filter(outer -> outer.contains(inner)).isPresent())
                .orElseGet(() -> covers(other.target));
        return hasTarget && (port == 0 || port == other.port) && (opensLinkLocal() || !other.opensLinkLocal());
    }

    @Override
    public String toString() {
        return port == 0 ? target : (target.contains(":") ? "[" + target + "]" : target) + ":" + port;
    }
}
