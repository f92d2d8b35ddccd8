package dev.ramet.commands.internal.pod;

import dev.ramet.api.RametException;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.support.syntax.PortSyntax;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Lays the guests' ports out on a pod's address. Each keeps its number, as a container's does, unless it is asked for elsewhere. */
final class PodPorts {
    /** Stands for the service of a snapshot of one VM. */
    static final String ONLY_VM = "";

    private static final String EVERY_ADDRESS = "0.0.0.0";
    private static final Pattern ASKED = Pattern.compile("(?:(?<service>[^=]+)=)?(?<ports>.*)", Pattern.DOTALL);

    private PodPorts() {}

    /**
     * By service.
     *
     * @param published those of the snapshot
     * @param asked each {@code [SERVICE=][[IP:]PORT:]GUESTPORT[/udp]}
     */
    static Map<String, List<PublishedPort>> of(Map<String, List<PublishedPort>> published, List<String> asked) {
        Map<String, List<PublishedPort>> given = new HashMap<>();
        for (String text : asked) {
            Matcher parts = ASKED.matcher(text);
            String service = parts.matches() && parts.group("service") != null ? parts.group("service") : ONLY_VM;
            if (!published.containsKey(service)) {
                throw RametException.invalid(
                        published.containsKey(ONLY_VM)
                                ? "-p " + text + " names a service, but the snapshot is of one VM"
                                : "-p %s must begin with one of the group's services and \"=\": %s"
                                        .formatted(text, String.join(", ", new TreeMap<>(published).keySet())));
            }
            given.computeIfAbsent(service, _ -> new ArrayList<>())
                    .addAll(PortSyntax.parse(parts.group("ports"), List::getFirst));
        }
        Map<String, List<PublishedPort>> laidOut = new TreeMap<>();
        published.forEach((service, own) -> laidOut.put(service, merge(own, given.getOrDefault(service, List.of()))));
        requireDistinct(laidOut);
        return laidOut;
    }

    private static List<PublishedPort> merge(List<PublishedPort> own, List<PublishedPort> given) {
        Stream<PublishedPort> kept = own.stream()
                .filter(port -> given.stream()
                        .noneMatch(
                                other -> other.guestPort() == port.guestPort() && other.protocol() == port.protocol()))
                .map(port -> port.at(EVERY_ADDRESS, port.guestPort()));
        return Stream.concat(kept, given.stream().map(PodPorts::onPod))
                .distinct()
                .toList();
    }

    private static PublishedPort onPod(PublishedPort asked) {
        if (asked.hostPort() == 0) {
            return asked.at(EVERY_ADDRESS, asked.guestPort());
        }
        return asked.hostIp().equals(PublishedPort.ANY_LOOPBACK) ? asked.at(EVERY_ADDRESS, asked.hostPort()) : asked;
    }

    private static void requireDistinct(Map<String, List<PublishedPort>> ports) {
        Map<String, String> owners = new HashMap<>();
        ports.forEach((service, own) -> own.forEach(port -> {
            String other = owners.putIfAbsent(port.hostPort() + "/" + port.protocol(), service);
            if (other != null && !other.equals(service)) {
                throw RametException.conflict(
                        "the services %1$s and %2$s both have the port %3$d; move one with -p %2$s=PORT:%4$d"
                                .formatted(other, service, port.hostPort(), port.guestPort()));
            }
        }));
    }
}
