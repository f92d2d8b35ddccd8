package dev.ramet.core.internal.model;

import dev.ramet.api.hypervisor.Cards;
import dev.ramet.api.hypervisor.UserNetworking;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.network.Uplink;
import dev.ramet.api.network.VmAddress;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * All that one start of a VM is given of the network.
 *
 * @param inVmm whether the VMM serves the one interface itself, so that there is no router
 * @param ipv6 the guest's address on its first interface that leads out
 * @param sysctls for the router, by path below {@code /proc/sys/net}
 * @param guard the one of the helpers without which no packet may pass
 */
public record Wiring(
        List<GuestInterface> interfaces,
        boolean inVmm,
        @Nullable Subnet ipv6,
        String resolvConf,
        List<PublishedPort> ports,
        List<Integer> forwards,
        List<VmAddress> addresses,
        Map<String, String> sysctls,
        List<Uplink.Helper> helpers,
        Uplink.@Nullable Helper guard) {
    public static final Wiring NONE = unrouted(List.of(), false, "");

    private static final int ETHERNET_MTU = 1500;

    /** Interfaces with no ports, addresses or helpers on the host. */
    public static Wiring unrouted(List<GuestInterface> interfaces, boolean inVmm, String resolvConf) {
        return new Wiring(
                interfaces, inVmm, null, resolvConf, List.of(), List.of(), List.of(), Map.of(), List.of(), null);
    }

    public Cards hardware() {
        List<Cards.Addresses> cards = IntStream.range(0, interfaces.size())
                .mapToObj(index -> {
                    GuestInterface nic = interfaces.get(index);
                    boolean leadsOut = index == uplinkIndex(interfaces);
                    return new Cards.Addresses(
                            GuestInterface.macTextOf(nic.address()),
                            mtu(),
                            nic.address(),
                            nic.subnet().prefixLength(),
                            nic.gateway(),
                            leadsOut,
                            leadsOut ? ipv6 : null);
                })
                .toList();
        return new Cards(interfaces.size(), inVmm ? new UserNetworking.Settings(ports, forwards) : null, cards);
    }

    /** Whether the guest's IPv6 address is this VM's alone. */
    public boolean isRouted() {
        return addresses.stream().anyMatch(own -> ipv6 != null && own.address().equals(ipv6.address()));
    }

    public int mtu() {
        return inVmm ? ETHERNET_MTU : Uplink.MTU;
    }

    /** The index of the interface with the default route, or -1. */
    public static int uplinkIndex(List<GuestInterface> interfaces) {
        return interfaces.stream().map(GuestInterface::internal).toList().indexOf(false);
    }
}
