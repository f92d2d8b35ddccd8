package dev.ramet.core.internal.network;

import dev.ramet.api.network.StandIn;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.network.Uplink;
import dev.ramet.core.internal.model.Wiring;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The router's part in having the gate carry outgoing TCP; {@code native/gate/outgoing.c} describes the whole.
 *
 * @param ipv4 with the port, where in the router the gate listens
 * @param carriesAll if not, it carries only the connections that are to be screened, and those to the proxies
 */
record TcpRelay(Subnet ipv4, @Nullable Subnet ipv6, int port, boolean carriesAll, List<ProxyLogins.Endpoint> proxies) {
    private static final int LOG_GROUP = 2;
    private static final int REFUSED_MARK = 1;

    static TcpRelay of(VmSite site, @Nullable Subnet ipv6, boolean carriesAll, List<ProxyLogins.Endpoint> proxies) {
        Set<Integer> taken = Stream.concat(
                        site.spec().forwardLocalhost().stream(),
                        site.spec().standIns().stream().map(StandIn::port))
                .collect(Collectors.toSet());
        // Above DNS, and below the ports that the kernel picks for the gate's own connections.
        int port = 1024;
        while (taken.contains(port)) {
            port++;
        }
        return new TcpRelay(
                site.interfaces().get(Wiring.uplinkIndex(site.interfaces())).gateway(),
                ipv6,
                port,
                carriesAll,
                proxies);
    }

    List<String> gateWords() {
        return List.of("outgoing", ipv6 == null ? "0.0.0.0" : "::", "" + port);
    }

    /** The first chain follows the policy's. What it sees beside a SYN is of a connection that the router does not know. */
    String rules() {
        String leaving = "oifname \"" + Uplink.INTERFACE + "\" meta l4proto tcp";
        return """
                table inet %1$s {
                  chain choose {
                    type filter hook forward priority 10
                    %8$s
                  }
                  chain hold {
                    tcp flags & (syn | ack | rst | fin) == syn log group %2$d queue-threshold 1 drop
                    meta l4proto tcp reject with tcp reset
                  }
                  chain turn_down {
                    type filter hook output priority -150
                    meta mark %3$d meta l4proto tcp reject with tcp reset
                  }
                  chain put_through {
                    type nat hook output priority -100
                    %4$s dnat ip to %5$s:%6$d
                    %7$s
                  }
                }
                insert rule inet %1$s input iifname "lo" ct status dnat accept
                """.formatted(
                        RouterRules.TABLE,
                        LOG_GROUP,
                        REFUSED_MARK,
                        leaving,
                        ipv4,
                        port,
                        ipv6 == null ? "" : "%s dnat ip6 to [%s]:%d".formatted(leaving, ipv6, port),
                        choice());
    }

    private String choice() {
        return carriesAll
                ? "goto hold"
                : "meta mark != 0 goto hold; "
                        + proxies.stream()
                                .map(to -> "%s daddr %s tcp dport %d goto hold"
                                        .formatted(RouterRules.family(to.address()), to.address(), to.port()))
                                .collect(Collectors.joining("; "));
    }
}
