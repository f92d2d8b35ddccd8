package dev.ramet.docker.internal.container;

import dev.ramet.api.network.Egress;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.Protocol;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.docker.internal.http.DockerError;
import dev.ramet.docker.internal.http.Fields;
import dev.ramet.docker.internal.image.WorkloadConfig;
import dev.ramet.docker.internal.resource.NetworkRoutes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The networks and ports of a request. */
record NetworkOptions(String mode, NetworkSpec spec) {
    private static final Pattern PORT = Pattern.compile("([0-9]{1,5})(?:/(tcp|udp))?");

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
            throw DockerError.invalid("the network none goes with no other");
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
                new NetworkSpec(ownCard, joins, List.copyOf(aliases), NetworkSpec.Ipv6.NONE, List.of(), Egress.OPEN));
    }

    /** Those that it binds, and on free ports of the host the rest of those that are wanted. */
    static List<PublishedPort> ports(Fields host, List<String> wanted) {
        List<PublishedPort> ports = new ArrayList<>();
        host.objectsByKey("PortBindings")
                .forEach((guest, bindings) -> bindings.forEach(
                        binding -> ports.add(port(guest, binding.text("HostIp"), binding.text("HostPort")))));
        Set<String> bound = ports.stream().map(WorkloadConfig::guestSide).collect(Collectors.toSet());
        wanted.stream().filter(guest -> !bound.contains(guest)).forEach(guest -> ports.add(port(guest, "", "")));
        return ports;
    }

    private static PublishedPort port(String guest, String hostIp, String hostPort) {
        Matcher parts = PORT.matcher(guest);
        if (!parts.matches() || !hostPort.matches("[0-9]{0,5}")) {
            throw DockerError.invalid(
                    "cannot publish " + guest + " on \"" + hostPort + "\": give one TCP or UDP port on each side");
        }
        return new PublishedPort(
                hostIp.isEmpty() ? PublishedPort.LOOPBACK : hostIp,
                hostPort.isEmpty() ? 0 : Integer.parseInt(hostPort),
                Integer.parseInt(parts.group(1)),
                "udp".equals(parts.group(2)) ? Protocol.UDP : Protocol.TCP);
    }

    private static String resolve(String name, NetworkRoutes known) {
        if (name.equals("host") || name.startsWith("container:")) {
            throw DockerError.invalid("the network mode " + name
                    + " is not supported: a VM has a kernel, and so a network, of its own; publish its ports");
        }
        return switch (name) {
            case "", "default", NetworkRoutes.BRIDGE -> NetworkRoutes.BRIDGE;
            case NetworkRoutes.NONE -> name;
            default -> known.nameOf(name);
        };
    }
}
