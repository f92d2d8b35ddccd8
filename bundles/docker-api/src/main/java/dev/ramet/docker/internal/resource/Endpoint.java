package dev.ramet.docker.internal.resource;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.VmAddress;
import dev.ramet.api.network.VmInterface;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.Digests;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A container's place on a network. While the container does not run, its addresses are empty, as in Docker. */
public record Endpoint(
        @JsonProperty("EndpointID") String endpointId,
        @JsonProperty("IPAddress") String address,
        @JsonProperty("IPPrefixLen") int prefixLength,
        String gateway,
        String macAddress,
        @JsonProperty("GlobalIPv6Address") String ipv6Address,
        @JsonProperty("GlobalIPv6PrefixLen") int ipv6PrefixLength) {
    public static final Endpoint NONE = new Endpoint("", "", 0, "", "", "", 0);

    /** Its own interface comes first, under one of Docker's fixed names. */
    public static List<String> networksOf(VmSpec spec) {
        NetworkSpec network = spec.network();
        String own = spec.machine().backends().network().equals(NetworkRoutes.NONE)
                ? NetworkRoutes.NONE
                : NetworkRoutes.BRIDGE;
        return Stream.concat(
                        network.ownCard() ? Stream.of(own) : Stream.empty(),
                        network.joins().stream().map(NetworkSpec.Join::network))
                .toList();
    }

    /** Where the mode gives the VM an address that the host can reach, that stands for the one on its own interface. */
    public static Endpoint of(Vm vm, String network) {
        VmInfo info = vm.info();
        if (info.pid() == null || !networksOf(vm.spec()).contains(network)) {
            return NONE;
        }
        boolean own = network.equals(NetworkRoutes.BRIDGE);
        Optional<VmInterface> inGuest = vm.interfaces().stream()
                .filter(one -> own ? one.network() == null : network.equals(one.network()))
                .findFirst();
        Map<Boolean, List<String>> known = info.addresses().stream()
                .filter(one -> one.network()
                        .equals(own ? vm.spec().machine().backends().network() : network))
                .map(VmAddress::address)
                .collect(Collectors.partitioningBy(address -> address.contains(":")));
        Optional<String> ipv6 = known.getOrDefault(true, List.of()).stream().findFirst();
        String address = known.getOrDefault(false, List.of()).stream()
                .findFirst()
                .or(() -> inGuest.map(VmInterface::address))
                .orElse("");
        return new Endpoint(
                Digests.hex(Digests.of((info.id() + network + info.started()).getBytes(UTF_8))),
                address,
                inGuest.filter(one -> one.address().equals(address))
                        .map(VmInterface::prefixLength)
                        .orElse(address.isEmpty() ? 0 : 32),
                inGuest.map(VmInterface::gateway).orElse(""),
                inGuest.map(VmInterface::mac).orElse(""),
                ipv6.orElse(""),
                ipv6.isPresent() ? 128 : 0);
    }
}
