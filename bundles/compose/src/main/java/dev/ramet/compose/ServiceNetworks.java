package dev.ramet.compose;

import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.network.Destination;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.Resolver;
import dev.ramet.api.network.SecretUse;
import dev.ramet.api.network.Subnet;
import dev.ramet.support.syntax.NetworkDriverOptions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the file's networks, and each service's place on them. */
final class ServiceNetworks {
    private static final String DEFAULT = "default";

    private final Value listed;
    private final Map<String, GroupSpec.Network> joined = new LinkedHashMap<>();

    ServiceNetworks(Value listed) {
        this.listed = listed;
    }

    /** Of the services read so far, in the file's order. */
    List<GroupSpec.Network> joined() {
        return Stream.concat(listed.entries().keySet().stream(), Stream.of(DEFAULT))
                .distinct()
                .filter(joined::containsKey)
                .map(joined::get)
                .toList();
    }

    static List<Resolver.Host> hosts(Value listed) {
        return listed.withTexts(Resolver.Host::parse);
    }

    /** @param aliases its names on all of them */
    NetworkSpec read(Value service, List<String> aliases) {
        Value mode = service.get("network_mode");
        Value places = service.get("networks");
        NetworkSpec plain = withEgress(
                NetworkSpec.PLAIN.withResolver(service.check(() -> resolver(service))), service.get("x-ramet"));
        if (!mode.textOr("bridge").matches("bridge|default|none")) {
            mode.unsupported("a VM has a kernel, and so a network, of its own; publish its ports");
        }
        if (mode.isPresent()) {
            if (places.isPresent()) {
                throw mode.error("it does not go with networks");
            }
            return plain;
        }
        List<String> names = new ArrayList<>(aliases);
        List<NetworkSpec.Join> joins = (places.entries().isEmpty()
                        ? List.of(DEFAULT)
                        : places.entries().keySet())
                .stream()
                        .sorted(Comparator.comparingInt((String name) -> rank(places.get(name), "gw_priority"))
                                .thenComparingInt(name -> rank(places.get(name), "priority")))
                        .map(name -> join(name, places.get(name), names))
                        .toList();
        return places.check(() -> plain.withJoins(joins)
                .withOwnCard(false)
                .withAliases(names.stream().distinct().toList()));
    }

    private static NetworkSpec withEgress(NetworkSpec plain, Value extension) {
        Value policy = extension.get("egress");
        Value allow = extension.get("allow");
        Value secrets = extension.get("secrets");
        List<Destination> allowed =
                allow.check(() -> allow.texts().stream().map(Destination::parse).toList());
        Egress egress = (policy.isPresent() ? policy : allow)
                .check(() -> Egress.asked(policy.isPresent() ? policy.text() : null, allowed)
                        .orElse(Egress.OPEN));
        return secrets.check(() -> plain.withEgress(egress)
                .withSecrets(secrets.texts().stream().map(SecretUse::parse).toList()));
    }

    private static int rank(Value place, String key) {
        return -place.get(key).numberOr(0, -1_000_000, 1_000_000);
    }

    private NetworkSpec.Join join(String name, Value place, List<String> aliases) {
        if (!name.equals(DEFAULT) && !listed.entries().containsKey(name)) {
            throw place.error("the network " + name + " is not declared under networks");
        }
        GroupSpec.Network network = joined.computeIfAbsent(name, _ -> network(name, listed.get(name)));
        place.get("aliases").texts().forEach(alias -> aliases.add(NetworkSpec.aliasOn(name, alias)));
        Subnet address = place.get("ipv4_address").optional(Subnet::parse).orElse(null);
        Subnet subnet = network.subnet();
        if (address != null && !network.external() && (subnet == null || !subnet.contains(address))) {
            throw place.get("ipv4_address")
                    .error(
                            subnet == null
                                    ? "a fixed address needs a subnet, under the network's ipam"
                                    : address + " is not in " + subnet);
        }
        Stream.of("priority", "gw_priority").forEach(place::get);
        place.noOtherKeys();
        return new NetworkSpec.Join(name, address);
    }

    private static Resolver resolver(Value service) {
        // A link with no alias only orders the start.
        Map<String, String> links = Resolver.linksOf(Stream.of("links", "external_links")
                .flatMap(key -> service.get(key).texts().stream())
                .filter(link -> link.contains(":"))
                .toList());
        return new Resolver(
                hosts(service.get("extra_hosts")),
                service.get("dns").items().stream()
                        .filter(server -> !server.text().isEmpty())
                        .map(server -> server.as(Subnet::parse))
                        .toList(),
                service.get("dns_search").texts(),
                service.get("dns_opt").texts(),
                service.get("domainname").textOr(""),
                links);
    }

    private static GroupSpec.Network network(String name, Value value) {
        ComposeFile.onlyAs(value.get("driver"), "bridge");
        ComposeFile.onlyAs(value.get("enable_ipv6"), "false");
        ComposeFile.onlyAs(value.get("enable_ipv4"), "true");
        Stream.of("attachable", "labels").forEach(value::get);
        value.get("driver_opts").entries().forEach((option, setting) -> {
            if (!NetworkDriverOptions.isWithoutEffect(option, setting.text())) {
                setting.unsupported("");
            }
        });
        Value ipam = value.get("ipam");
        ComposeFile.onlyAs(ipam.get("driver"), "default");
        List<Value> ranges = ipam.get("config").items();
        ranges.stream().skip(1).forEach(range -> range.unsupported("a network has one subnet"));
        Value range = ranges.isEmpty() ? ipam.get("config") : ranges.getFirst();
        Value external = value.get("external");
        boolean isExternal = ComposeFile.isExternal(external);
        Value fullName = external.isMapping() ? external.get("name") : value.get("name");
        GroupSpec.Network network = new GroupSpec.Network(
                name,
                subnetAt(range, "subnet"),
                subnetAt(range, "gateway"),
                value.get("internal").flagOr(false),
                subnetAt(range, "ip_range"),
                fullName.isPresent() || isExternal ? fullName.textOr(name) : null,
                isExternal);
        if (isExternal && "host".equals(network.fullName())) {
            value.unsupported("a VM has a kernel, and so a network, of its own; publish its ports");
        }
        Stream.of(range, ipam, value).filter(Value::isMapping).forEach(Value::noOtherKeys);
        return network;
    }

    private static @Nullable Subnet subnetAt(Value range, String key) {
        return range.isMapping() ? range.get(key).optional(Subnet::parse).orElse(null) : null;
    }
}
