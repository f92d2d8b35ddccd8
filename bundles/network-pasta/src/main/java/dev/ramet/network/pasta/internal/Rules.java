package dev.ramet.network.pasta.internal;

import dev.ramet.api.network.Nic;
import dev.ramet.api.network.PublishedPort;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The nftables rules of one VM's namespace. Only numbers and constants go into them. */
final class Rules {
    private Rules() {}

    static String forPorts(List<PublishedPort> ports) {
        String inbound = ports.stream()
                .map(port -> "ip daddr { 127.0.0.1, %s } %s dport %d dnat to %s:%d"
                        .formatted(
                                RootlessNetwork.UPLINK_ADDRESS,
                                port.protocol().name().toLowerCase(Locale.ROOT),
                                port.hostPort(),
                                RootlessNetwork.GUEST_ADDRESS,
                                port.guestPort()))
                .collect(Collectors.joining("\n    "));
        return """
                table ip ramet {
                  chain inbound {
                    %1$s
                  }
                  chain prerouting {
                    type nat hook prerouting priority -100
                    iifname "%2$s" jump inbound
                  }
                  chain output {
                    type nat hook output priority -100
                    jump inbound
                  }
                  chain postrouting {
                    type nat hook postrouting priority 100
                    oifname "%2$s" masquerade fully-random
                    oifname "%3$s" ip saddr 127.0.0.0/8 masquerade
                  }
                  chain from_guest {
                    type filter hook prerouting priority -300
                    iifname "%3$s" ip daddr { 0.0.0.0/8, 127.0.0.0/8, 169.254.0.0/16 } drop
                  }
                }
                """.formatted(inbound, RootlessNetwork.UPLINK, Nic.Tap.NAME);
    }
}
