package dev.ramet.docker.internal.container;

import dev.ramet.api.RametException;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.docker.internal.http.Fields;
import dev.ramet.docker.internal.image.WorkloadConfig;
import dev.ramet.docker.internal.resource.NetworkRoutes;
import dev.ramet.support.syntax.PortSyntax;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The networks and ports of a request. */
record NetworkOptions(String mode, NetworkSpec spec) {
    static NetworkOptions read(Fields request, Fields host, NetworkRoutes known) {
        Map<String, Fields> endpoints = new LinkedHashMap<>();
        request.object("NetworkingConfig")
                .objectByKey("EndpointsConfig")
                .forEach((name, fields) -> endpoints.put(resolve(name, known), fields));
        String asked = request.flag("NetworkDisabled") ? NetworkRoutes.NONE : host.text("NetworkMode");
        Set<String> names = new LinkedHashSet<>();
        if (endpoints.isEmpty() || !Set.of("", "default").contains(asked)) {
            names.add(resolve(asked, known));
        }
        names.addAll(endpoints.keySet());
        if (names.contains(NetworkRoutes.NONE) && names.size() > 1) {
            throw RametException.invalid("the network none goes with no other");
        }
        boolean closed = names.remove(NetworkRoutes.NONE);
        boolean ownCard = names.remove(NetworkRoutes.BRIDGE);
        Set<String> aliases = new LinkedHashSet<>();
        List<NetworkSpec.Join> joins = new ArrayList<>();
        for (String name : names) {
            Fields endpoint = endpoints.get(name);
            String address = "";
            if (endpoint != null) {
                endpoint.texts("Aliases").forEach(alias -> aliases.add(NetworkSpec.aliasOn(name, alias)));
                address = endpoint.object("IPAMConfig").text("IPv4Address");
                // Compose repeats the address in a field that Docker only writes.
                endpoint.allow("IPAddress", address);
                endpoint.ignore("NetworkID");
            }
            joins.add(new NetworkSpec.Join(name, NetworkRoutes.subnet(address)));
        }
        return new NetworkOptions(
                closed ? NetworkRoutes.NONE : VmSpec.Backends.AUTO,
                NetworkSpec.PLAIN.withJoins(joins).withOwnCard(ownCard).withAliases(List.copyOf(aliases)));
    }

    /** Those that it binds, and on free ports of the host the rest of those that are wanted. */
    static List<PublishedPort> ports(Fields host, List<String> wanted) {
        List<PublishedPort> ports = new ArrayList<>();
        host.objectsByKey("PortBindings")
                .forEach((guest, bindings) -> bindings.forEach(
                        binding -> ports.addAll(port(guest, binding.text("HostIp"), binding.text("HostPort")))));
        Set<String> bound = ports.stream().map(WorkloadConfig::guestSide).collect(Collectors.toSet());
        wanted.stream().filter(guest -> !bound.contains(guest)).forEach(guest -> ports.addAll(port(guest, "", "")));
        return ports;
    }

    private static List<PublishedPort> port(String guest, String hostIp, String hostPort) {
        String[] parts = guest.split("/", 2);
        return PortSyntax.of(
                hostIp.isEmpty() ? PublishedPort.LOOPBACK : hostIp,
                hostPort,
                parts[0],
                parts.length > 1 ? parts[1] : "");
    }

    private static String resolve(String name, NetworkRoutes known) {
        if (name.equals("host") || name.startsWith("container:")) {
            throw RametException.invalid("the network mode " + name
                    + " is not supported: a VM has a kernel, and so a network, of its own; publish its ports");
        }
        return switch (name) {
            case "", "default", NetworkRoutes.BRIDGE -> NetworkRoutes.BRIDGE;
            case NetworkRoutes.NONE -> name;
            default -> known.nameOf(name);
        };
    }
}
