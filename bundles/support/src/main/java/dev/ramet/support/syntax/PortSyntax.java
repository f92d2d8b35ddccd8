package dev.ramet.support.syntax;

import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.RametException;
import dev.ramet.api.network.Protocol;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.service.Vms;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads {@code [HOSTIP:][HOSTPORT:]GUESTPORT[/tcp|udp]}, where the ports may be ranges. */
public final class PortSyntax {
    private static final String RANGE = "[0-9]{1,9}(?:-[0-9]{1,9})?";
    private static final Pattern PUBLICATION =
            Pattern.compile("(?:(?:(?<ip>[^:.]*+\\.[^:]*+)|\\[(?<ipv6>[^]]+)]):)?(?:(?<host>" + RANGE + ")?:)?(?<guest>"
                    + RANGE + ")(?:/(?<protocol>[a-zA-Z]+))?");
    private static final int MAX_RANGE = 200;

    private PortSyntax() {}

    /** Chooses among a range of host ports that is given for one port of the guest. */
    public interface Chooser {
        PublishedPort among(List<PublishedPort> candidates);
    }

    /** The first that is free, and that no VM will ask for when it starts. */
    public static Chooser firstFree(Vms vms) {
        return candidates -> {
            Set<Integer> promised = vms.list().stream()
                    .flatMap(vm -> vm.spec().ports().stream())
                    .map(PublishedPort::hostPort)
                    .collect(Collectors.toSet());
            return candidates.stream()
                    .filter(port -> !promised.contains(port.hostPort()) && isFree(port, vms))
                    .findFirst()
                    .orElseThrow(() -> RametException.conflict("none of the host's ports %d to %d is free"
                            .formatted(
                                    candidates.getFirst().hostPort(),
                                    candidates.getLast().hostPort())));
        };
    }

    public static List<PublishedPort> parse(String text, Chooser chooser) {
        Matcher parts = PUBLICATION.matcher(text.strip());
        if (!parts.matches()) {
            throw RametException.invalid("\"" + text + "\" is not [HOSTIP:][HOSTPORT:]GUESTPORT[/tcp|udp]");
        }
        return of(
                requireNonNullElse(parts.group("ip"), requireNonNullElse(parts.group("ipv6"), "")),
                requireNonNullElse(parts.group("host"), ""),
                parts.group("guest"),
                requireNonNullElse(parts.group("protocol"), ""),
                chooser);
    }

    /** For a front end that gets the parts one by one. All but the guest's ports may be empty. */
    public static List<PublishedPort> of(
            String hostIp, String hostPorts, String guestPorts, String protocol, Chooser chooser) {
        if (!protocol.matches("(?i)|tcp|udp")) {
            throw RametException.invalid("the protocol is tcp or udp, not " + protocol);
        }
        List<Integer> inside = range(guestPorts);
        List<Integer> outside = hostPorts.isEmpty() ? Collections.nCopies(inside.size(), 0) : range(hostPorts);
        if (outside.size() != inside.size() && inside.size() > 1) {
            throw RametException.invalid("the ranges " + hostPorts + " and " + guestPorts + " differ in length");
        }
        Protocol kind = protocol.equalsIgnoreCase("udp") ? Protocol.UDP : Protocol.TCP;
        List<PublishedPort> ports = IntStream.range(0, outside.size())
                .mapToObj(
                        index -> new PublishedPort(hostIp, outside.get(index), inside.get(index % inside.size()), kind))
                .toList();
        return ports.size() > inside.size() ? List.of(chooser.among(ports)) : ports;
    }

    private static boolean isFree(PublishedPort port, Vms vms) {
        try {
            vms.requireFree(List.of(port));
            return true;
        } catch (RametException taken) {
            return false;
        }
    }

    private static List<Integer> range(String text) {
        List<Integer> ends = text.matches(RANGE)
                ? Stream.of(text.split("-")).map(Integer::valueOf).toList()
                : List.of();
        if (ends.isEmpty() || ends.getLast() < ends.getFirst() || ends.getLast() - ends.getFirst() >= MAX_RANGE) {
            throw RametException.invalid("\"" + text + "\" is not a port, or a range of up to " + MAX_RANGE);
        }
        return IntStream.rangeClosed(ends.getFirst(), ends.getLast()).boxed().toList();
    }
}
