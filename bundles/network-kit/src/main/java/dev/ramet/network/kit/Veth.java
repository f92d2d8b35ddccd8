package dev.ramet.network.kit;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.network.Protocol;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.Site;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.network.Uplink;
import dev.ramet.support.HostRoutes;
import dev.ramet.support.HostTool;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A veth pair between the host and a VM's router, with a /30, and an nftables table of the VM's own on the host. Only
 * numbers, checked addresses and constants go into its scripts.
 *
 * @param ipv6 the guest's, if the host routes one to it
 */
public record Veth(Site site, Subnet link, @Nullable Subnet ipv6) {
    /** How the name of each host end begins. */
    public static final String PREFIX = "ramet";

    private static final int LINK_LENGTH = 30;
    private static final int LINK_SIZE = 4;
    private static final Subnet TRIAL_LINK = Subnet.parse("172.30.0.0/30");

    /** Leases the first /30 of these ranges that neither the host nor the guest routes. */
    public static Veth lease(Site site, List<String> ranges, @Nullable Subnet ipv6) {
        List<Subnet> routed = Stream.concat(HostRoutes.ipv4().stream(), site.subnets().stream())
                .toList();
        for (String text : ranges) {
            Subnet range = Subnet.parse(text);
            if (range.hasIpv6() || range.prefixLength() < 8 || range.prefixLength() > LINK_LENGTH) {
                throw RametException.invalid("subnets in config.toml takes IPv4 ranges from /8 to /30, not " + text);
            }
            if (routed.stream().anyMatch(route -> route.contains(range))) {
                continue;
            }
            List<Subnet> taken = routed.stream().filter(range::contains).toList();
            Set<Subnet> links =
                    taken.stream().map(route -> route.withLength(LINK_LENGTH)).collect(Collectors.toSet());
            List<Subnet> wider = taken.stream()
                    .filter(route -> route.prefixLength() < LINK_LENGTH)
                    .toList();
            for (long offset = 0; offset < range.size().longValue(); offset += LINK_SIZE) {
                Subnet link = range.at(offset).withLength(LINK_LENGTH);
                if (!links.contains(link)
                        && wider.stream().noneMatch(route -> route.contains(link))
                        && site.lease(link.address())) {
                    return new Veth(site, link, ipv6);
                }
            }
        }
        throw RametException.exhausted("the host routes, or other VMs have, every /30 of " + String.join(", ", ranges)
                + "; give the mode other subnets in config.toml");
    }

    /** One with a fixed link, which holds nothing of the real host and has it forward nothing. */
    public static Uplink forTrial(Site site) {
        Veth veth = new Veth(site, TRIAL_LINK, null);
        return new Uplink(new Uplink.Ipv6.None(), List.of(), List.of(), veth.helpers(List.of(), List.of(), List.of()));
    }

    /**
     * Registers its removal, and describes its making.
     *
     * @param neighbourhood the host's interfaces on which it answers solicitations for the IPv6 address
     * @param peers other VMs' addresses that this one may reach
     */
    public Uplink uplink(Home home, List<String> neighbourhood, List<Subnet> peers) {
        List<PublishedPort> inbound = site.ports().stream()
                .filter(port -> port.hostIp().equals("::")
                        || !(port.hostIp().contains(":") || port.hostIp().startsWith("127.")))
                .toList();
        site.undoWith(HostNetwork.forwarding(home, List.of("close", device())));
        neighbourhood.forEach(outer -> site.undoWith(
                HostNetwork.program(HostNetwork.IP, "neighbour", "delete", "proxy", "" + ipv6, "dev", outer)));
        site.undoWith(HostNetwork.program(HostNetwork.NFT, "delete", "table", "inet", table()));
        if (inbound.stream().anyMatch(port -> port.protocol() == Protocol.UDP)) {
            // A client that keeps sending would otherwise be sent to this address for ever.
            site.undoWith(HostNetwork.program(HostNetwork.CONNTRACK, "--delete", "--reply-src", "" + inner()));
        }
        List<String> opening = new ArrayList<>(List.of("open", device(), ipv6 == null ? "4" : "6"));
        opening.addAll(neighbourhood);
        List<Uplink.Helper> helpers = new ArrayList<>(helpers(inbound, neighbourhood, peers));
        helpers.add(new Uplink.Helper(HostNetwork.forwarding(home, opening), false));
        return new Uplink(
                ipv6 == null ? new Uplink.Ipv6.None() : new Uplink.Ipv6.Routed(ipv6),
                Stream.concat(Stream.ofNullable(ipv6), Stream.of(inner()))
                        .map(Subnet::toString)
                        .toList(),
                inbound,
                helpers);
    }

    private List<Uplink.Helper> helpers(List<PublishedPort> inbound, List<String> neighbourhood, List<Subnet> peers) {
        String proxies = neighbourhood.stream()
                .map(outer -> "neighbour replace proxy " + ipv6 + " dev " + outer + "\n")
                .collect(Collectors.joining());
        return List.of(
                helper(HostNetwork.NFT, "-f", "host.nft", rules(inbound, peers), false),
                helper(HostNetwork.IP, "-batch", "host.ip", onHost() + proxies, false),
                helper(HostNetwork.IP, "-batch", "router.ip", inRouter(), true));
    }

    private String device() {
        return PREFIX + site.tag();
    }

    private String table() {
        return PREFIX + "-" + site.tag();
    }

    private Subnet outer() {
        return link.at(1);
    }

    private Subnet inner() {
        return link.at(2);
    }

    private String onHost() {
        String common = """
                link add %1$s mtu %2$d type veth peer name %3$s mtu %2$d netns ./netns
                address add %4$s/30 dev %1$s
                """.formatted(device(), Uplink.MTU, Uplink.INTERFACE, outer());
        return common + (ipv6 == null ? "link set " + device() + " up\n" : """
                        link set %1$s addrgenmode none
                        address add fe80::1/64 dev %1$s nodad
                        link set %1$s up
                        route add %2$s via fe80::2 dev %1$s
                        """.formatted(device(), ipv6));
    }

    private String inRouter() {
        String common = """
                address add %2$s/30 dev %1$s
                link set %1$s up
                route add default via %3$s
                """.formatted(Uplink.INTERFACE, inner(), outer());
        return common + (ipv6 == null ? "" : """
                address add fe80::2/64 dev %1$s nodad
                route add ::/0 via fe80::1 dev %1$s
                """.formatted(Uplink.INTERFACE));
    }

    private String rules(List<PublishedPort> inbound, List<Subnet> peers) {
        String published = inbound.stream()
                .map(port -> "meta nfproto ipv4 %s %s dport %d dnat ip to %s:%d"
                        .formatted(
                                Set.of("0.0.0.0", "::").contains(port.hostIp())
                                        ? "ip daddr != 127.0.0.0/8 fib daddr type local"
                                        : "ip daddr " + port.hostIp(),
                                port.protocol().word(),
                                port.hostPort(),
                                inner(),
                                port.guestPort()))
                .collect(Collectors.joining("\n    "));
        String allowed =
                peers.stream().map(peer -> "ip6 daddr " + peer + " accept").collect(Collectors.joining("\n    "));
        return """
                table inet %1$s {
                  chain prerouting {
                    type nat hook prerouting priority -100
                    %2$s
                  }
                  chain postrouting {
                    type nat hook postrouting priority 100
                    ip saddr %3$s masquerade
                  }
                  chain forward {
                    type filter hook forward priority 0
                    oifname "%4$s" meta nfproto ipv4 ct state new ct status ! dnat reject with icmpx type admin-prohibited
                    iifname != "%4$s" accept
                    tcp flags syn tcp option maxseg size set rt mtu
                    oifname != "%5$s*" accept
                    ct state established,related accept
                    ct status dnat accept
                    %6$s
                    reject with icmpx type admin-prohibited
                  }
                }
                """.formatted(table(), published, inner(), device(), PREFIX, allowed);
    }

    private Uplink.Helper helper(HostTool tool, String option, String file, String script, boolean inside) {
        try {
            Files.writeString(site.folder().resolve(file), script);
        } catch (IOException e) {
            throw RametException.cannot("prepare the network", e);
        }
        return new Uplink.Helper(HostNetwork.program(tool, option, file), inside);
    }
}
