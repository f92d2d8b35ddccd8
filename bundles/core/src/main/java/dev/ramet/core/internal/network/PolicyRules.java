package dev.ramet.core.internal.network;

import static dev.ramet.core.internal.network.RouterRules.chain;
import static dev.ramet.core.internal.network.RouterRules.family;

import dev.ramet.api.network.Destination;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.Subnet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The part of a router's rules that follows from the egress policy. Every packet that the router forwards for the guest passes
 * them, and not only a connection's first, so they can be replaced while the VM runs.
 */
public record PolicyRules(NetworkSpec spec) {
    public static final int LOG_GROUP = 1;

    /** A logged packet with this prefix has passed. */
    public static final String ALLOWED_PREFIX = "allowed";

    /** Has the gate screen a connection that may be to a secret's host. */
    static final int SECRET_MARK = 2;

    /** Has the gate screen a connection that only a rule with a name allows. */
    public static final int BY_NAME_MARK = 3;

    /** Rules that lack this are of an earlier release, whose gate cannot change its policy. */
    static final String SIGNATURE = "chain admit";

    /** Addresses that lead to the host itself, which pasta and the gate would connect to as they stand. */
    private static final List<Subnet> HOST_ITSELF =
            RouterRules.ranges("0.0.0.0/8", "127.0.0.0/8", "::/96", "::ffff:0:0/96");

    /** The set to which the daemon adds what an allowed name has resolved to. */
    public static String setOf(boolean ipv6, boolean withPort) {
        return "named" + (ipv6 ? 6 : 4) + (withPort ? "_ports" : "");
    }

    String text() {
        return text(spec.needsWarden());
    }

    /** nft applies a file in one step. */
    String replacement() {
        return Stream.of("outward", "admit", "refuse")
                        .map(name -> "flush chain inet " + RouterRules.TABLE + " " + name + "\n")
                        .collect(Collectors.joining())
                + text(true);
    }

    private String text(boolean withSets) {
        String log = spec.egress().deny() ? "limit rate 20/second burst 50 packets log group " + LOG_GROUP : "";
        return "table inet %s {\n%s\n%s%s%s}\n"
                .formatted(
                        RouterRules.TABLE,
                        withSets ? sets() : "",
                        chain(
                                "refuse",
                                Stream.of(
                                        log,
                                        "meta l4proto tcp reject with tcp reset",
                                        "reject with icmpx type admin-prohibited")),
                        chain(
                                "admit",
                                Stream.of(
                                        log.isEmpty() ? "" : "ct state new " + log + " prefix " + ALLOWED_PREFIX,
                                        "accept")),
                        chain("outward", outward()));
    }

    private Stream<String> outward() {
        Egress policy = spec.egress();
        Stream<String> ifPublic = policy.allowsPublic()
                ? Stream.concat(
                        PublicAddresses.withheld().map(PolicyRules::refuse),
                        PublicAddresses.ROUTED.stream().flatMap(range -> admit(new Destination(range.toString(), 0))))
                : Stream.empty();
        Stream<String> rest = policy.deny()
                ? Stream.of(
                                policy.allowed().stream().flatMap(PolicyRules::admit),
                                Stream.of(false, true).flatMap(PolicyRules::byName),
                                ifPublic,
                                Stream.of("goto refuse"))
                        .flatMap(Function.identity())
                : Stream.of("accept");
        return Stream.of(
                        spec.secretHosts().stream()
                                .map(host -> "tcp dport " + host.port() + " meta mark set " + SECRET_MARK)
                                .distinct(),
                        HOST_ITSELF.stream().map(PolicyRules::refuse),
                        policy.allowed().stream()
                                .filter(Destination::opensLinkLocal)
                                .flatMap(PolicyRules::admit),
                        Destination.LINK_LOCAL.stream().map(PolicyRules::refuse),
                        rest)
                .flatMap(Function.identity());
    }

    /** No name can be checked in UDP, so that needs a rule with its port. */
    private static Stream<String> byName(boolean ipv6) {
        String address = (ipv6 ? "ip6" : "ip") + " daddr";
        String screen = "meta mark set " + BY_NAME_MARK + " accept";
        return Stream.of(
                "meta l4proto tcp %s @%s %s".formatted(address, setOf(ipv6, false), screen),
                "%s . tcp dport @%s %s".formatted(address, setOf(ipv6, true), screen),
                "%s . udp dport @%s goto admit".formatted(address, setOf(ipv6, true)));
    }

    private static String sets() {
        return RouterRules.lines(Stream.of(false, true)
                .flatMap(six -> Stream.of(false, true)
                        .map(withPort -> "set %s { type ipv%d_addr%s; }"
                                .formatted(setOf(six, withPort), six ? 6 : 4, withPort ? " . inet_service" : ""))));
    }

    private static Stream<String> admit(Destination rule) {
        return rule.range().stream()
                .map(range -> "%s daddr %s %sgoto admit"
                        .formatted(
                                family(range),
                                range,
                                rule.port() == 0 ? "" : "meta l4proto { tcp, udp } th dport " + rule.port() + " "));
    }

    private static String refuse(Subnet range) {
        return family(range) + " daddr " + range + " goto refuse";
    }
}
