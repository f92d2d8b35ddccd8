package dev.ramet.core.internal.network;

import dev.ramet.api.hypervisor.Cards;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.StandIn;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.network.Uplink;
import dev.ramet.core.internal.model.GuestInterface;
import dev.ramet.core.internal.model.Wiring;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The nftables rules of one VM's router. Only numbers, checked addresses and constants go into them. */
public record RouterRules(
        List<GuestInterface> interfaces,
        NetworkSpec spec,
        @Nullable Uplink uplink,
        @Nullable Subnet ipv6) {
    public static final String TABLE = "ramet";

    /** Where the gate takes connections to any port of the host. Nothing else uses it, since it is reserved. */
    static final int HOST_RELAY_PORT = 1023;

    String text() {
        return new PolicyRules(spec).text()
                + """
                table inet %s {
                  chain arriving {
                    type filter hook prerouting priority -300
                    %s
                  }
                  chain input {
                    type filter hook input priority 0; policy drop
                    ct state established,related accept
                    icmpv6 type nd-neighbor-solicit accept
                    icmpv6 type nd-neighbor-advert accept
                    ct state invalid drop
                    %s
                    iifname "guest*" meta pkttype host goto refuse
                  }
                  chain output {
                    type filter hook output priority 0
                    icmpv6 type mld2-listener-report oifname "guest*" drop
                  }
                  chain forward {
                    type filter hook forward priority 0; policy drop
                    ct state related accept
                    ct state established ct direction reply accept
                    ct state established iifname != "guest*" accept
                    ct state invalid drop
                    %s
                    iifname "guest*" goto refuse
                  }
                %s
                }
                """.formatted(
                                TABLE,
                                lines(trueSources()),
                                lines(services()),
                                uplink == null ? "" : lines(forwarding(uplink)),
                                hostGateway() + (uplink == null ? "" : translation(uplink)));
    }

    /** The router answers pings and queries, and would send the guest's bytes to any source that it made up. */
    private Stream<String> trueSources() {
        return Stream.concat(
                IntStream.range(0, interfaces.size())
                        .mapToObj(index -> "iifname \"%s\" ip saddr != %s drop"
                                .formatted(
                                        Cards.tap(index), interfaces.get(index).subnet())),
                Stream.ofNullable(ipv6)
                        .map(own -> "iifname \"guest*\" ip6 saddr != fe80::/10 ip6 saddr != " + own + " drop"));
    }

    private Stream<String> services() {
        return IntStream.range(0, interfaces.size()).boxed().flatMap(index -> {
            String toGateway = "iifname \"%s\" ip daddr %s "
                    .formatted(Cards.tap(index), interfaces.get(index).gateway());
            return Stream.concat(
                            Stream.of("udp dport 53", "tcp dport 53", "icmp type echo-request"),
                            Stream.concat(
                                            spec.forwardLocalhost().stream(),
                                            Stream.concat(
                                                    spec.standIns().stream().map(StandIn::port),
                                                    Stream.of(HOST_RELAY_PORT)
                                                            .filter(_ -> spec.resolver()
                                                                    .reachesHost())))
                                    .distinct()
                                    .map(port -> "tcp dport " + port))
                    .map(service -> toGateway + service + " accept");
        });
    }

    private String hostGateway() {
        String others = Stream.concat(Stream.of(53), spec.standIns().stream().map(StandIn::port))
                .map(port -> "tcp dport != " + port)
                .collect(Collectors.joining(" "));
        return !spec.resolver().reachesHost()
                ? ""
                : chain(
                        "to_host",
                        Stream.of(
                                "type nat hook prerouting priority -110",
                                "iifname \"guest*\" ip daddr %1$s %2$s dnat ip to %1$s:%3$d"
                                        .formatted(interfaces.getFirst().gateway(), others, HOST_RELAY_PORT)));
    }

    private Stream<String> forwarding(Uplink link) {
        int out = Wiring.uplinkIndex(interfaces);
        String inward = "iifname \"" + Uplink.INTERFACE + "\" ";
        return Stream.of(
                        Stream.of(inward + "ct status dnat accept")
                                .filter(_ -> !link.inbound().isEmpty()),
                        Stream.of(inward + "ip6 daddr " + ipv6 + " accept")
                                .filter(_ -> link.ipv6() instanceof Uplink.Ipv6.Routed),
                        Stream.concat(Stream.of(interfaces.get(out).address()), Stream.ofNullable(ipv6))
                                .map(own -> "iifname \"%s\" oifname \"%s\" %s saddr %s goto outward"
                                        .formatted(Cards.tap(out), Uplink.INTERFACE, family(own), own)))
                .flatMap(Function.identity());
    }

    private String translation(Uplink link) {
        // A guest that the host cannot route back to, on an internal interface, sees its gateway as the client.
        Stream<String> leaving = Stream.of(
                "type nat hook postrouting priority 100",
                "oifname \"%s\" %smasquerade fully-random"
                        .formatted(
                                Uplink.INTERFACE,
                                link.ipv6() instanceof Uplink.Ipv6.Routed ? "meta nfproto ipv4 " : ""),
                interfaces.getFirst().internal() ? "ct status dnat masquerade" : "");
        Stream<String> arriving = link.inbound().stream()
                .map(port -> "iifname \"%s\" meta nfproto ipv4 %s dport %d dnat ip to %s"
                        .formatted(
                                Uplink.INTERFACE,
                                port.protocol().word(),
                                port.guestPort(),
                                interfaces.getFirst().address()));
        return chain("postrouting", leaving)
                + chain("prerouting", Stream.concat(Stream.of("type nat hook prerouting priority -100"), arriving));
    }

    static String family(Subnet range) {
        return range.hasIpv6() ? "ip6" : "ip";
    }

    static String chain(String name, Stream<String> rules) {
        return "  chain " + name + " {\n    " + lines(rules) + "\n  }\n";
    }

    static String lines(Stream<String> rules) {
        return rules.collect(Collectors.joining("\n    "));
    }

    static List<Subnet> ranges(String... texts) {
        return Stream.of(texts).map(Subnet::parse).toList();
    }
}
