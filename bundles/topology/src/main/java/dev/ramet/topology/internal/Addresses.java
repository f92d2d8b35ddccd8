package dev.ramet.topology.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.Subnet;
import java.util.HashSet;
import java.util.Set;

/** Fixes every member's addresses, so that it has the same after a restart and in every copy. */
final class Addresses {
    private Addresses() {}

    static Layout assign(Layout layout) {
        Set<NetworkSpec.Join> taken = new HashSet<>();
        layout.networks().forEach(network -> taken.add(new NetworkSpec.Join(network.name(), network.gateway())));
        for (Layout.Member member : layout.members()) {
            for (NetworkSpec.Join join : member.joins()) {
                if (join.address() != null && !taken.add(join)) {
                    throw new RametException(
                            "the service %s asks for %s, which the gateway or another service has on the network %s"
                                    .formatted(member.service(), join.address(), join.network()));
                }
            }
        }
        return layout.withMembers(layout.members().stream()
                .map(member -> new Layout.Member(
                        member.service(),
                        member.hostname(),
                        member.joins().stream()
                                .map(join -> join.address() != null ? join : firstFree(layout, join.network(), taken))
                                .toList(),
                        member.aliases(),
                        member.ports(),
                        member.stopGrace()))
                .toList());
    }

    private static NetworkSpec.Join firstFree(Layout layout, String network, Set<NetworkSpec.Join> taken) {
        Subnet subnet = requireNonNull(layout.networks().stream()
                .filter(one -> one.name().equals(network))
                .findFirst()
                .orElseThrow()
                .subnet());
        for (long offset = 1; offset < subnet.size().longValue() - 1; offset++) {
            NetworkSpec.Join join = new NetworkSpec.Join(network, subnet.at(offset));
            if (taken.add(join)) {
                return join;
            }
        }
        throw new RametException(
                "the subnet " + subnet + " of the network " + network + " is too small for its services");
    }
}
