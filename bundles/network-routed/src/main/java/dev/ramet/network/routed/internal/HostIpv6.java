package dev.ramet.network.routed.internal;

import dev.ramet.api.network.Subnet;
import dev.ramet.support.HostRoutes;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The host's IPv6 routes and addresses at one moment. */
record HostIpv6(List<HostRoutes.Entry> routes, List<HostRoutes.Entry> own) {
    private static final Subnet GLOBAL = Subnet.parse("2000::/3");
    private static final Subnet UNIQUE_LOCAL = Subnet.parse("fc00::/7");

    static HostIpv6 read() {
        return new HostIpv6(HostRoutes.ipv6(), HostRoutes.ownIpv6());
    }

    static boolean isRoutable(Subnet range) {
        return GLOBAL.contains(range) || UNIQUE_LOCAL.contains(range);
    }

    /** The /64 around one of its addresses; on some clouds the address is a /128, and only a route has the rest. */
    Optional<Subnet> ownPrefix() {
        return Stream.of(GLOBAL, UNIQUE_LOCAL)
                .flatMap(kind -> own.stream().map(HostRoutes.Entry::range).filter(kind::contains))
                .map(range -> range.withLength(64))
                .filter(prefix ->
                        routes.stream().anyMatch(route -> route.range().equals(prefix)))
                .findFirst();
    }

    /** Its own addresses are routes too. */
    boolean has(Subnet address) {
        return routes.stream().anyMatch(route -> route.range().equals(address));
    }

    /** The interfaces on which neighbours may ask for the address: those of the most specific route to it. */
    List<String> linksFor(Subnet address) {
        List<HostRoutes.Entry> matching = routes.stream()
                .filter(route ->
                        route.range().contains(address) && route.device().matches("(?!lo$)[\\w.@-]+"))
                .toList();
        int longest = matching.stream()
                .mapToInt(route -> route.range().prefixLength())
                .max()
                .orElse(0);
        return matching.stream()
                .filter(route -> route.range().prefixLength() == longest)
                .map(HostRoutes.Entry::device)
                .distinct()
                .toList();
    }
}
