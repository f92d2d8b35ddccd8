package dev.ramet.core.internal.network;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Cards;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.Protocol;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.StandIn;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.network.Uplink;
import dev.ramet.api.network.VmAddress;
import dev.ramet.api.process.Program;
import dev.ramet.core.internal.model.GuestInterface;
import dev.ramet.core.internal.model.Wiring;
import dev.ramet.support.HostTool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Describes a VM's network namespace: its rules, its gate's processes, and its mode's uplink. */
public record Router(
        Home home,
        NetworkStore store,
        VmSite site,
        @Nullable Uplink uplink,
        boolean relaysTcp,
        boolean isSandbox,
        List<ProxyLogins.Endpoint> proxies) {
    public static final String WARDEN_SOCKET = "warden.sock";

    static final HostTool NFT = new HostTool("nft", "nftables");

    static final String RULES_FILE = "router.nft";
    private static final int FIRST_DETOUR = 64900;
    private static final int MAX_DETOURS = 64;
    private static final Subnet PRIVATE_IPV6 = Subnet.parse("fd72:616d:6574::15");
    private static final Subnet OWN_IPV6 = Subnet.parse("fd72:616d:6574::1");

    Wiring wire(String mode) {
        List<GuestInterface> interfaces = site.interfaces();
        NetworkSpec spec = site.spec();
        try {
            Files.deleteIfExists(site.folder().resolve(RunningRouter.LOOKUPS_FILE));
            Files.writeString(
                    site.folder().resolve(RULES_FILE),
                    new RouterRules(interfaces, spec, uplink, ipv6()).text()
                            + relay().map(TcpRelay::rules).orElse(""));
        } catch (IOException e) {
            throw RametException.cannot("write the network's rules", e);
        }
        // The rules come first and the uplink last, so no packet leaves before they hold.
        List<Uplink.Helper> helpers = new ArrayList<>();
        helpers.add(new Uplink.Helper(new Program(List.of(NFT.path().toString(), "-f", RULES_FILE), Map.of()), true));
        Uplink.Helper services = gate(services());
        helpers.add(services);
        if (!site.ports().isEmpty()) {
            helpers.add(gate(ports()));
        }
        List<VmAddress> addresses = new ArrayList<>();
        for (int index = 0; index < interfaces.size(); index++) {
            String network = interfaces.get(index).network();
            String address = interfaces.get(index).address().toString();
            if (network != null) {
                helpers.add(gate(List.of(
                        "switch",
                        Cards.tap(index),
                        store.members(network).toString(),
                        address,
                        switchSocket(network))));
                addresses.add(new VmAddress(network, address));
            }
        }
        if (uplink != null) {
            helpers.addAll(uplink.helpers());
            uplink.addresses().forEach(address -> addresses.add(new VmAddress(mode, address)));
        }
        return new Wiring(
                interfaces,
                false,
                ipv6(),
                resolvConf(),
                site.ports(),
                spec.forwardLocalhost(),
                addresses,
                sysctls(),
                helpers,
                spec.egress().restrictsNames() ? services : null);
    }

    static List<String> linkWords(String alias, String member) {
        return List.of("link", alias.toLowerCase(Locale.ROOT), member.toLowerCase(Locale.ROOT));
    }

    public static String switchSocket(String network) {
        return network + ".lan";
    }

    /** The host's search domains, as lines of a {@code resolv.conf}. */
    static String hostSearchDomains() {
        try {
            return Files.readAllLines(Path.of("/etc/resolv.conf"), ISO_8859_1).stream()
                    .filter(line -> line.matches("search\\s.*"))
                    .map(line -> line + "\n")
                    .collect(Collectors.joining());
        } catch (IOException e) {
            return "";
        }
    }

    private @Nullable Subnet ipv6() {
        return switch (uplink == null ? new Uplink.Ipv6.None() : uplink.ipv6()) {
            case Uplink.Ipv6.None() -> null;
            case Uplink.Ipv6.Translated() -> PRIVATE_IPV6;
            case Uplink.Ipv6.Routed(Subnet address) -> address;
        };
    }

    private Optional<TcpRelay> relay() {
        return Optional.ofNullable(uplink)
                .map(_ -> TcpRelay.of(site, ipv6() == null ? null : OWN_IPV6, relaysTcp, proxies));
    }

    private Map<String, String> sysctls() {
        return ipv6() == null
                ? Map.of("ipv4/ip_forward", "1", "ipv6/conf/default/disable_ipv6", "1")
                : Map.of(
                        "ipv4/ip_forward", "1",
                        "ipv6/conf/all/forwarding", "1",
                        "ipv6/conf/default/accept_dad", "0",
                        "ipv6/conf/default/addr_gen_mode", "1");
    }

    private String resolvConf() {
        return "nameserver " + site.interfaces().getFirst().gateway() + "\n"
                + (uplink == null || site.spec().egress().deny() ? "" : hostSearchDomains())
                // A member's bare name is asked for before any search domain is tried.
                + (site.spec().joins().isEmpty() ? "" : "options ndots:0\n");
    }

    private List<String> services() {
        NetworkSpec spec = site.spec();
        List<String> words = new ArrayList<>(List.of(
                "services",
                !spec.resolver().servers().isEmpty() && !spec.joins().isEmpty()
                        ? "members"
                        : uplink == null ? "sealed" : "open",
                "warden",
                WARDEN_SOCKET));
        if (spec.egress().restrictsNames()) {
            words.addAll(List.of("guard", "names"));
        }
        spec.resolver().links().forEach((alias, member) -> words.addAll(linkWords(alias, member)));
        if (spec.resolver().reachesHost()) {
            words.addAll(List.of("host", "" + RouterRules.HOST_RELAY_PORT));
        }
        spec.joins()
                .forEach(join -> words.addAll(
                        List.of("members", store.members(join.network()).toString())));
        spec.forwardLocalhost().forEach(port -> words.addAll(List.of("forward", "" + port)));
        String gateway = site.interfaces().getFirst().gateway().toString();
        spec.standIns().stream()
                .map(StandIn::host)
                .distinct()
                .forEach(host -> words.addAll(List.of("name", host, gateway)));
        spec.standIns().stream()
                .collect(Collectors.toMap(StandIn::port, StandIn::hostPort, (first, _) -> first))
                .forEach((port, hostPort) -> words.addAll(List.of("relay", "" + port, "" + hostPort)));
        Optional.ofNullable(ipv6())
                .ifPresent(own -> words.addAll(List.of(
                        "ipv6",
                        Cards.tap(Wiring.uplinkIndex(site.interfaces())),
                        own.toString(),
                        OWN_IPV6.toString())));
        relay().ifPresent(relay -> words.addAll(relay.gateWords()));
        if (!proxies.isEmpty()) {
            words.addAll(List.of("logins", ProxyLogins.SOCKET));
        }
        return words;
    }

    private List<String> ports() {
        List<String> words = new ArrayList<>(
                List.of("ports", site.interfaces().getFirst().address().toString()));
        List<Integer> detoured = detoured();
        site.ports()
                .forEach(port -> words.addAll(List.of(
                        port.protocol().word(),
                        port.hostIp(),
                        "" + port.hostPort(),
                        "" + port.guestPort(),
                        ""
                                + (detoured.contains(port.guestPort())
                                        ? FIRST_DETOUR + detoured.indexOf(port.guestPort())
                                        : 0))));
        return words;
    }

    /** The guest's ports that have a detour, in the order of those. {@code agent/localhost.h} says what one is for. */
    private List<Integer> detoured() {
        return site.ports().stream()
                .filter(port -> isSandbox && port.protocol() == Protocol.TCP)
                .map(PublishedPort::guestPort)
                .distinct()
                .sorted()
                .limit(MAX_DETOURS)
                .toList();
    }

    private Uplink.Helper gate(List<String> words) {
        return new Uplink.Helper(gate(home, words), false);
    }

    static Program gate(Home home, List<String> words) {
        return new Program(
                Stream.concat(Stream.of(home.libexec().resolve("ramet-gate").toString()), words.stream())
                        .toList(),
                Map.of());
    }
}
