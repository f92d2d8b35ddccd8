package dev.ramet.network.pasta.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.api.network.Nic;
import dev.ramet.api.network.Protocol;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.process.Program;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;

/**
 * Each VM's namespace is a small NAT router: the guest on one tap, and on the other pasta, which turns packets into
 * ordinary sockets of the user. Every VM has the same addresses, so a clone needs no new ones.
 */
@Component
@ServiceRanking(100)
public final class RootlessNetwork implements NetworkMode {
    static final String GUEST_ADDRESS = "10.0.2.15";
    static final String UPLINK = "uplink";
    static final String UPLINK_ADDRESS = "10.0.3.2";
    static final Nic.Tap TAP = new Nic.Tap("52:55:0a:00:02:02", "10.0.2.2", 24, 65520);

    private static final String GUEST_MAC = "52:55:0a:00:02:0f";
    private static final String UPLINK_GATEWAY = "10.0.3.1";
    private static final String UPLINK_GATEWAY_MAC = "52:55:0a:00:03:01";
    private static final String UPLINK_MAC = "52:55:0a:00:03:02";
    private static final String RESOLVER = "10.0.3.3";
    private static final String RULES_FILE = "network.nft";
    private static final String PASTA_LIBRARY = "lighten-pasta.so";
    private static final HostTool PASTA = new HostTool("pasta", "passt");
    private static final HostTool NFT = new HostTool("nft", "nftables");

    private final Home home;

    @Activate
    public RootlessNetwork(@Reference Home home) {
        this.home = home;
    }

    @Override
    public String name() {
        return "rootless";
    }

    @Override
    public Availability availability() {
        return PASTA.availability().and(NFT::availability).and(HostSupport::tap).and(HostSupport::userNamespaces);
    }

    @Override
    public Optional<Nic> plan(Path folder, List<PublishedPort> ports) {
        try {
            Files.writeString(folder.resolve(RULES_FILE), Rules.forPorts(ports));
            Folders.placeLibrary(home.libexec().resolve(PASTA_LIBRARY), folder.resolve(PASTA_LIBRARY));
        } catch (IOException e) {
            throw RametException.cannot("prepare the network", e);
        }
        Program rules = new Program(List.of(NFT.path().toString(), "-f", RULES_FILE), Map.of());
        return Optional.of(new Nic(
                new Nic.GuestSide(GUEST_MAC, GUEST_ADDRESS, "nameserver " + RESOLVER + "\n" + hostSearchDomains()),
                TAP,
                // pasta hands loopback connections to the namespace's loopback, from where the rules send them on.
                Map.of(
                        "ipv4/ip_forward",
                        "1",
                        "ipv4/conf/all/route_localnet",
                        "1",
                        "ipv6/conf/default/disable_ipv6",
                        "1"),
                List.of(new Nic.Helper(rules, true), new Nic.Helper(pasta(ports), false))));
    }

    private static Program pasta(List<PublishedPort> ports) {
        List<String> command =
                new ArrayList<>(List.of(PASTA.path().toString(), "--foreground", "--quiet", "--ipv4-only"));
        command.addAll(List.of("--userns", "./userns", "--netns", "./netns", "--no-netns-quit"));
        // Started by root it would become nobody, who cannot enter the namespaces.
        command.addAll(List.of("--runas", HostSupport.ownIds()));
        // It writes its pid once its ports listen, which is the sign of a ready helper.
        command.addAll(List.of("--pid", "/proc/self/fd/1"));
        // Naming an interface and every address keeps it from needing a default route on the host.
        command.addAll(List.of("--config-net", "--interface", "lo", "--ns-ifname", UPLINK));
        command.addAll(List.of("--address", UPLINK_ADDRESS, "--netmask", "24", "--gateway", UPLINK_GATEWAY));
        command.addAll(List.of("--mac-addr", UPLINK_GATEWAY_MAC, "--mtu", Integer.toString(TAP.mtu())));
        // Left to learn this from a first packet, it would lose what arrives before one.
        command.addAll(List.of("--ns-mac-addr", UPLINK_MAC));
        command.addAll(List.of("--dns-forward", RESOLVER));
        // Its defaults would open the host's loopback to the guest.
        command.addAll(List.of("--no-map-gw", "--tcp-ns", "none", "--udp-ns", "none"));
        forward(command, "--tcp-ports", Protocol.TCP, ports);
        forward(command, "--udp-ports", Protocol.UDP, ports);
        return new Program(command, Map.of("LD_PRELOAD", "./" + PASTA_LIBRARY));
    }

    /** Port numbers stay the same on the way in; the rules change them, since old pasta mixes up mapped UDP ports. */
    private static void forward(List<String> command, String option, Protocol protocol, List<PublishedPort> ports) {
        List<String> specs = ports.stream()
                .filter(port -> port.protocol() == protocol)
                .map(port -> port.hostIp() + "/" + port.hostPort())
                .toList();
        for (String spec : specs.isEmpty() ? List.of("none") : specs) {
            command.addAll(List.of(option, spec));
        }
    }

    private static String hostSearchDomains() {
        try {
            return Files.readAllLines(Path.of("/etc/resolv.conf"), ISO_8859_1).stream()
                    .filter(line -> line.startsWith("search "))
                    .map(line -> line + "\n")
                    .collect(Collectors.joining());
        } catch (IOException e) {
            return "";
        }
    }
}
