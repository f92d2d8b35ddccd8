package dev.ramet.core.internal.exact;

import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.Subnet;
import dev.ramet.core.internal.model.GuestInterface;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Gives each service of an exact machine its addresses. They meet no network of the host's. */
final class Addressing {
    private static final Subnet POOL = Subnet.parse("10.89.0.0/16");

    private final GroupSpec group;
    private final List<Subnet> subnets = new ArrayList<>();
    private final Map<String, Subnet> networks = new HashMap<>();
    private final Set<Subnet> taken = new HashSet<>();

    Addressing(GroupSpec group) {
        this.group = group;
        subnets.add(Blueprint.WORLD.subnet());
        for (GroupSpec.Network network : group.networks()) {
            Optional.ofNullable(network.subnet()).ifPresent(subnet -> networks.put(network.name(), claim(subnet)));
        }
        group.services().stream()
                .flatMap(service -> service.vm().network().joins().stream())
                .flatMap(join -> Stream.ofNullable(join.address()))
                .forEach(taken::add);
    }

    /** Each leads to the fake world, which stands in for all else. One that joins no network has its own. */
    List<GuestInterface> interfacesOf(GroupSpec.Service service) {
        List<NetworkSpec.Join> joins = service.vm().network().joins();
        return (joins.isEmpty() ? List.of(new NetworkSpec.Join(" " + service.name(), null)) : joins)
                .stream().map(this::join).toList();
    }

    private GuestInterface join(NetworkSpec.Join join) {
        GroupSpec.Network network = group.networks().stream()
                .filter(one -> one.name().equals(join.network()))
                .findFirst()
                .orElse(GroupSpec.Network.named(join.network()));
        Subnet subnet = networks.computeIfAbsent(network.name(), _ -> claim(freeSubnet()));
        Subnet gateway = Objects.requireNonNullElse(network.gateway(), subnet.at(1));
        taken.add(gateway);
        Subnet address = Optional.ofNullable(join.address())
                .or(() -> subnet.hosts(network.range()).filter(taken::add).findFirst())
                .orElseThrow(() -> RametException.exhausted("the subnet " + subnet + " of the network " + network.name()
                        + " is too small for its services"));
        return new GuestInterface(network.name(), subnet, address, gateway, false);
    }

    private Subnet freeSubnet() {
        return IntStream.range(0, 256)
                .mapToObj(index -> POOL.at(256L * index).withLength(24))
                .filter(subnet -> subnets.stream().noneMatch(subnet::overlaps))
                .findFirst()
                .orElseThrow(() -> RametException.exhausted(
                        "the file's subnets leave no room in " + POOL + " for its other networks"));
    }

    private Subnet claim(Subnet subnet) {
        if (subnets.stream().anyMatch(subnet::overlaps)) {
            throw RametException.conflict(
                    "the subnet " + subnet + " overlaps another of the exact machine's; choose a different one");
        }
        subnets.add(subnet);
        return subnet;
    }
}
