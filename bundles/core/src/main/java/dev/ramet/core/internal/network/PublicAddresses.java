package dev.ramet.core.internal.network;

import dev.ramet.api.network.Subnet;
import dev.ramet.support.HostRoutes;
import java.math.BigInteger;
import java.util.List;
import java.util.stream.Stream;

/** What the egress policy {@code public} lets through: the addresses of {@link #ROUTED} that are not {@link #withheld}. */
final class PublicAddresses {
    private static final Subnet NAT64 = Subnet.parse("64:ff9b::/96");

    /** No IPv6 address outside these is global, which leaves out unique local and multicast ones. */
    static final List<Subnet> ROUTED = List.of(Subnet.parse("0.0.0.0/0"), Subnet.parse("2000::/3"), NAT64);

    /** The ranges for documentation are not among them: nothing of value has such an address, and tests need some. */
    private static final List<Subnet> PRIVATE = RouterRules.ranges(
            "0.0.0.0/8",
            "10.0.0.0/8",
            "100.64.0.0/10",
            "127.0.0.0/8",
            // Azure's platform services, which answer there in every one of its networks.
            "168.63.129.16",
            "169.254.0.0/16",
            "172.16.0.0/12",
            "192.0.0.0/24",
            "192.88.99.0/24",
            "192.168.0.0/16",
            "198.18.0.0/15",
            "224.0.0.0/3",
            // Teredo and 6to4 tunnel to an IPv4 address of the sender's choice.
            "2001::/23",
            "2002::/16");

    private PublicAddresses() {}

    /** With the host's own as they are now. For IPv6 those are whole prefixes, since a host keeps taking new addresses in them. */
    static Stream<Subnet> withheld() {
        Stream<Subnet> own = Stream.concat(
                        HostRoutes.ownIpv4().stream(),
                        HostRoutes.ownIpv6().stream().map(HostRoutes.Entry::range))
                .distinct()
                .filter(range -> ROUTED.stream().anyMatch(range::overlaps)
                        && PRIVATE.stream().noneMatch(known -> known.contains(range)));
        return Stream.concat(PRIVATE.stream(), own)
                .flatMap(range -> range.hasIpv6() ? Stream.of(range) : Stream.of(range, throughNat64(range)));
    }

    private static Subnet throughNat64(Subnet ipv4) {
        return NAT64.at(new BigInteger(1, ipv4.bytes())).withLength(NAT64.prefixLength() + ipv4.prefixLength());
    }
}
