package dev.ramet.commands.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.network.Destination;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.SecretUse;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.service.Networks;
import dev.ramet.api.service.ProxyLogin;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.commands.internal.verb.EgressOptions;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Values;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of {@code run} and {@code prepare} that are about the network, apart from ports. */
final class NetworkOptions {

    private static final Pattern LOCAL_PROXY =
            Pattern.compile("(?i)(?:\\w+://)?(?:localhost|127\\.0\\.0\\.1|\\[::1]):([0-9]{1,5})/?");

    /** A mode's name, and all else. */
    record Chosen(String mode, NetworkSpec spec) {}

    @Option(
            names = {"--network", "--net"},
            paramLabel = "MODE|NETWORK",
            description =
                    "rootless (default), bridged, routed, user or none; or, repeated, NETWORK[:ip=ADDR,alias=NAME].")
    private List<String> networks = new ArrayList<>();

    @Option(
            names = "--ip",
            paramLabel = "ADDR",
            converter = Values.Range.class,
            description = "The address on its one named network.")
    private @Nullable Subnet address;

    @Option(
            names = "--network-alias",
            paramLabel = "NAME",
            split = ",",
            description = "Another name on its named networks.")
    private List<String> aliases = new ArrayList<>();

    @Option(
            names = "--ipv6-prefix",
            paramLabel = "CIDR",
            converter = Values.Range.class,
            description = "For routed: where its address comes from.")
    private @Nullable Subnet ipv6Prefix;

    @Option(
            names = "--ipv6-address",
            paramLabel = "ADDR",
            converter = Values.Range.class,
            description = "For routed: its address.")
    private @Nullable Subnet ipv6Address;

    @Option(
            names = "--forward-localhost",
            paramLabel = "PORT",
            split = ",",
            description = "Offer a TCP port of the host's loopback on the guest's.")
    private List<Integer> forwards = new ArrayList<>();

    @Mixin
    private EgressOptions egress = new EgressOptions();

    @Option(
            names = "--secret",
            paramLabel = "NAME[=VARIABLE]",
            description = "Give it a placeholder, for which the host sends the secret's value to the secret's hosts.")
    private List<String> secrets = new ArrayList<>();

    @Option(
            names = "--http-proxy",
            arity = "0..1",
            fallbackValue = "true",
            paramLabel = "BOOL",
            description = "Pass your proxy variables on, unless =false.")
    private boolean passProxies = true;

    Chosen choose(Networks known) {
        Set<String> modes = new LinkedHashSet<>();
        List<NetworkSpec.Join> joins = new ArrayList<>();
        List<String> names = new ArrayList<>(aliases);
        for (String value : networks) {
            String[] parts = value.split(":", 2);
            if (parts.length > 1) {
                joins.add(join(parts[0], parts[1], names));
                continue;
            }
            for (String word : value.split(",", -1)) {
                if (known.exists(word)) {
                    joins.add(new NetworkSpec.Join(word, null));
                } else {
                    modes.add(word);
                }
            }
        }
        if (modes.size() > 1) {
            throw RametException.invalid("a VM has one network mode, and there is no network named "
                    + String.join(" or ", modes) + "; \"ramet network ls\" lists them");
        }
        if (address != null) {
            if (joins.size() != 1 || joins.getFirst().address() != null) {
                throw RametException.invalid(
                        "--ip goes with one named network; for several, write --network NAME:ip=ADDR");
            }
            joins.set(0, new NetworkSpec.Join(joins.getFirst().network(), address));
        }
        return new Chosen(
                modes.stream().findFirst().orElse(VmSpec.Backends.AUTO),
                NetworkSpec.PLAIN
                        .with()
                        .ownCard(!modes.isEmpty())
                        .joins(joins)
                        .aliases(names)
                        .ipv6(new NetworkSpec.Ipv6(ipv6Prefix, ipv6Address))
                        .forwardLocalhost(forwards)
                        .egress(egress.toEgress().orElse(Egress.OPEN))
                        .secrets(secrets.stream().map(SecretUse::parse).toList())
                        .build());
    }

    /** The caller's, without their credentials. */
    List<String> proxyVariables(Invocation invocation) {
        List<ProxyVariable> passed = passed(invocation);
        passed.stream()
                .map(variable -> LOCAL_PROXY.matcher(variable.value()))
                .filter(Matcher::matches)
                .map(proxy -> Integer.valueOf(proxy.group(1)))
                .filter(port -> !forwards.contains(port) && !networks.contains("none"))
                .distinct()
                .forEach(port -> invocation
                        .progress()
                        .notice("Your proxy is on the host's loopback; the guest reaches it with --forward-localhost "
                                + port));
        return passed.stream().map(ProxyVariable::entry).toList();
    }

    /** Those that need a login, unless the user has given their variable another value. */
    List<Destination> proxies(List<String> entries, Invocation invocation) {
        Map<String, String> given = new HashMap<>();
        entries.forEach(entry -> given.put(entry.split("=", 2)[0], entry));
        List<ProxyVariable> locked = passed(invocation).stream()
                .filter(variable ->
                        !variable.credentials().isEmpty() && variable.entry().equals(given.get(variable.name())))
                .toList();
        locked.stream()
                .filter(variable -> variable.login().isEmpty())
                .forEach(variable -> invocation
                        .progress()
                        .notice("Ramet logs in only to http:// proxies; -e " + variable.name()
                                + " gives the guest your password"));
        return locked.stream()
                .flatMap(variable -> variable.login().stream())
                .map(ProxyLogin::proxy)
                .distinct()
                .toList();
    }

    private List<ProxyVariable> passed(Invocation invocation) {
        return passProxies ? ProxyVariable.allOf(invocation.client().environment()) : List.of();
    }

    private static NetworkSpec.Join join(String network, String options, List<String> names) {
        Subnet fixed = null;
        for (String option : options.split(",", -1)) {
            if (option.startsWith("ip=")) {
                fixed = Subnet.parse(option.substring("ip=".length()));
            } else if (option.startsWith("alias=")) {
                names.add(NetworkSpec.aliasOn(network, option.substring("alias=".length())));
            } else {
                throw RametException.invalid(
                        "--network " + network + " takes ip=ADDR and alias=NAME, not \"" + option + "\"");
            }
        }
        return new NetworkSpec.Join(network, fixed);
    }
}
