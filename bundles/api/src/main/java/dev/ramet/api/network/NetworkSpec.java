package dev.ramet.api.network;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.RametException;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a VM asks of the network, beyond its mode and its ports.
 *
 * @param ownCard whether it has an interface that is on no named network; one that joins none always has
 * @param joins one more interface for each, in this order
 * @param aliases further names, by which the members of those networks find it; one of the form {@code NAME@NETWORK}
 *     holds on that network alone
 * @param forwardLocalhost TCP ports of the host's loopback that appear on the guest's
 * @param standIns which its clones do not inherit
 * @param proxies HTTP proxies to which its router logs in for it
 */
@RecordBuilder
public record NetworkSpec(
        boolean ownCard,
        List<Join> joins,
        List<String> aliases,
        Ipv6 ipv6,
        List<Integer> forwardLocalhost,
        Egress egress,
        List<StandIn> standIns,
        List<Destination> proxies,
        Resolver resolver,
        List<SecretUse> secrets)
        implements NetworkSpecBuilder.With {
    public static final int MAX_INTERFACES = 8;
    private static final int MAX_FORWARDS = 64;
    public static final NetworkSpec PLAIN = new NetworkSpec(
            true,
            List.of(),
            List.of(),
            Ipv6.NONE,
            List.of(),
            Egress.OPEN,
            List.of(),
            List.of(),
            Resolver.DEFAULTS,
            List.of());

    public NetworkSpec {
        // Records that are older than the field lack it.
        secrets = List.copyOf(requireNonNullElse(secrets, List.of()));
        if (secrets.size() > SecretUse.MAX_COUNT
                || secrets.stream().map(SecretUse::variable).distinct().count() < secrets.size()) {
            throw RametException.invalid(
                    "a VM has at most " + SecretUse.MAX_COUNT + " secrets, each in a variable of its own");
        }
        proxies = List.copyOf(proxies);
        standIns = List.copyOf(standIns);
        if (standIns.size() > StandIn.MAX_COUNT) {
            throw RametException.invalid("a VM has at most " + StandIn.MAX_COUNT + " stand-ins");
        }
        ownCard |= joins.isEmpty();
        joins = List.copyOf(joins);
        aliases = List.copyOf(aliases);
        forwardLocalhost = forwardLocalhost.stream()
                .map(PublishedPort::requirePort)
                .distinct()
                .toList();
        requireNonNull(ipv6);
        requireNonNull(egress);
        requireNonNull(resolver);
        if (joins.size() + (ownCard ? 1 : 0) > MAX_INTERFACES) {
            throw RametException.invalid("a VM is on at most " + MAX_INTERFACES + " networks");
        }
        if (forwardLocalhost.size() > MAX_FORWARDS) {
            throw RametException.invalid("--forward-localhost takes at most " + MAX_FORWARDS + " ports");
        }
    }

    /** A place on a named network. With no address it is given one. */
    public record Join(String network, @Nullable Subnet address) {
        public Join {
            Objects.requireNonNull(network);
        }
    }

    /** For a mode that is {@link Addressing}: where the guest's address comes from, or the address itself. */
    public record Ipv6(@Nullable Subnet prefix, @Nullable Subnet address) {
        public static final Ipv6 NONE = new Ipv6(null, null);

        public Ipv6 {
            if (prefix != null && (!prefix.hasIpv6() || prefix.prefixLength() > 126)) {
                throw RametException.invalid("--ipv6-prefix takes a range such as 2001:db8:1::/64, not " + prefix);
            }
            if (address != null && address.prefixLength() != 128) {
                throw RametException.invalid("--ipv6-address takes one IPv6 address, not " + address);
            }
            if (prefix != null && address != null && !prefix.contains(address)) {
                throw RametException.invalid("the address " + address + " is not in the prefix " + prefix);
            }
        }

        /** The prefix, or failing that the /64 around the address. */
        public Optional<Subnet> range() {
            return Optional.ofNullable(prefix)
                    .or(() -> Optional.ofNullable(address).map(one -> one.withLength(64)));
        }
    }

    /** An alias that holds on one network. */
    public static String aliasOn(String network, String name) {
        return name + "@" + network;
    }

    /** The names that the aliases give it on one of its networks. */
    public List<String> aliasesOn(String network) {
        return aliases.stream()
                .filter(alias -> !alias.contains("@") || alias.endsWith("@" + network))
                .map(alias -> alias.split("@", 2)[0])
                .distinct()
                .toList();
    }

    /** With these secrets in place of its own, in each variable that it has too. */
    public NetworkSpec preferring(List<SecretUse> others) {
        return withSecrets(secrets.stream()
                .map(own -> others.stream()
                        .filter(other -> other.variable().equals(own.variable()))
                        .map(other -> own.naming(other.name()))
                        .findFirst()
                        .orElse(own))
                .toList());
    }

    public List<Destination> secretHosts() {
        return secrets.stream().flatMap(use -> use.hosts().stream()).distinct().toList();
    }

    /** Whether the daemon has a say in its connections, or reports them. */
    public boolean needsWarden() {
        return egress.deny() || !secrets.isEmpty();
    }

    public int cardCount() {
        return joins.size() + (ownCard ? 1 : 0);
    }

    /** With no way to the host's loopback. */
    public NetworkSpec withoutHostPorts() {
        return withForwardLocalhost(List.of())
                .withResolver(resolver.withHosts(resolver.hosts().stream()
                        .filter(host -> !host.address().equals(Resolver.Host.GATEWAY))
                        .toList()));
    }

    /** What a clone inherits: all but the addresses and names that are one VM's. */
    public NetworkSpec forClones() {
        return withJoins(joins.stream()
                        .map(join -> new Join(join.network(), null))
                        .toList())
                .withAliases(List.of())
                .withIpv6(new Ipv6(ipv6.range().orElse(null), null))
                .withStandIns(List.of());
    }

    /** Without that network, and the names that it has there. */
    public NetworkSpec leaving(String network) {
        List<Join> rest =
                joins.stream().filter(join -> !join.network().equals(network)).toList();
        return withJoins(rest)
                .withAliases(aliases.stream()
                        .filter(alias -> !rest.isEmpty() && !alias.endsWith("@" + network))
                        .toList())
                .withResolver(rest.isEmpty() ? resolver.withLinks(Map.of()) : resolver);
    }
}
