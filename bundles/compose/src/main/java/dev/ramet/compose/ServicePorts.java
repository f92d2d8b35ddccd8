package dev.ramet.compose;

import dev.ramet.api.RametException;
import dev.ramet.api.network.Protocol;
import dev.ramet.api.network.PublishedPort;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads the items of {@code ports}. */
final class ServicePorts {
    private static final String RANGE = "[0-9]{1,5}(?:-[0-9]{1,5})?";
    private static final Pattern SHORT_FORM =
            Pattern.compile("(?:(?:(?<ip>[0-9]+\\.[0-9.]+)|\\[(?<ipv6>[^]]+)]):)?(?:(?<host>" + RANGE + ")?:)?(?<guest>"
                    + RANGE + ")(?:/(?<protocol>[a-zA-Z]+))?");
    private static final int MAX_RANGE = 200;

    private ServicePorts() {}

    static Stream<PublishedPort> read(Value item) {
        return item
                .check(() -> item.isMapping()
                        ? longForm(item)
                        : shortForm(item.text().strip()))
                .stream();
    }

    private static List<PublishedPort> longForm(Value item) {
        Stream.of("name", "app_protocol", "mode").forEach(item::get);
        List<PublishedPort> ports = ports(
                item.get("host_ip").textOr(PublishedPort.ANY_LOOPBACK),
                item.get("published").textOr(""),
                item.get("target").text(),
                item.get("protocol").textOr("tcp"));
        item.noOtherKeys();
        return ports;
    }

    private static List<PublishedPort> shortForm(String text) {
        Matcher parts = SHORT_FORM.matcher(text);
        if (!parts.matches()) {
            throw new RametException("\"" + text + "\" is not [HOSTIP:][HOSTPORT:]GUESTPORT[/tcp|udp]");
        }
        return ports(
                Objects.requireNonNullElse(
                        parts.group("ip"), Objects.requireNonNullElse(parts.group("ipv6"), PublishedPort.ANY_LOOPBACK)),
                Objects.requireNonNullElse(parts.group("host"), ""),
                parts.group("guest"),
                Objects.requireNonNullElse(parts.group("protocol"), "tcp"));
    }

    private static List<PublishedPort> ports(String hostIp, String host, String guest, String protocol) {
        if (!protocol.matches("(?i)tcp|udp")) {
            throw new RametException("the protocol is tcp or udp, not " + protocol);
        }
        List<Integer> inside = range(guest);
        List<Integer> outside = host.isEmpty() ? Collections.nCopies(inside.size(), 0) : range(host);
        if (outside.size() != inside.size()) {
            throw new RametException("the ranges " + host + " and " + guest + " differ in length");
        }
        return IntStream.range(0, inside.size())
                .mapToObj(index -> new PublishedPort(
                        hostIp,
                        outside.get(index),
                        inside.get(index),
                        Protocol.valueOf(protocol.toUpperCase(Locale.ROOT))))
                .toList();
    }

    private static List<Integer> range(String text) {
        List<Integer> ends = text.matches(RANGE)
                ? Stream.of(text.split("-")).map(Integer::valueOf).toList()
                : List.of();
        if (ends.isEmpty() || ends.getLast() < ends.getFirst() || ends.getLast() - ends.getFirst() >= MAX_RANGE) {
            throw new RametException("\"" + text + "\" is not a port, or a range of up to " + MAX_RANGE);
        }
        return IntStream.rangeClosed(ends.getFirst(), ends.getLast()).boxed().toList();
    }
}
