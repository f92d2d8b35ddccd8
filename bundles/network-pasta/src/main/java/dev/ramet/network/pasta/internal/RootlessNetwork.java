package dev.ramet.network.pasta.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.api.network.Site;
import dev.ramet.api.network.Uplink;
import dev.ramet.api.network.Uplinking;
import dev.ramet.api.process.Program;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** The uplink is pasta, which turns packets into ordinary sockets of the user. */
@Component(service = NetworkMode.class)
@ServiceRanking(100)
public final class RootlessNetwork implements NetworkMode, Uplinking {
    // Link-local, since no named network can be.
    private static final String ADDRESS = "169.254.2.1";
    private static final String GATEWAY = "169.254.2.2";
    private static final String IPV6_ADDRESS = "fd72:616d:6574:1::2";
    private static final String IPV6_GATEWAY = "fe80::1";
    private static final String GATEWAY_MAC = "52:55:a9:fe:02:02";
    private static final String MAC = "52:55:a9:fe:02:01";
    private static final String PASTA_LIBRARY = "lighten-pasta.so";
    private static final HostTool PASTA = new HostTool("pasta", "passt");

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
        return PASTA.availability().and(HostSupport::tap).and(HostSupport::userNamespaces);
    }

    @Override
    public Optional<String> fallback() {
        return Optional.of("user");
    }

    @Override
    public Uplink plan(Site site) {
        try {
            Folders.placeLibrary(
                    home.libexec().resolve(PASTA_LIBRARY), site.folder().resolve(PASTA_LIBRARY));
        } catch (IOException e) {
            throw RametException.cannot("prepare the network", e);
        }
        Optional<String> ipv6Interface = HostSupport.ipv6Interface();
        return new Uplink(
                ipv6Interface.isPresent() ? new Uplink.Ipv6.Translated() : new Uplink.Ipv6.None(),
                List.of(),
                List.of(),
                List.of(new Uplink.Helper(pasta(ipv6Interface), false)));
    }

    private static Program pasta(Optional<String> ipv6Interface) {
        List<String> command = new ArrayList<>(List.of(PASTA.path().toString(), "--foreground", "--quiet"));
        command.addAll(List.of("--userns", "./userns", "--netns", "./netns", "--no-netns-quit"));
        // Started by root it would become nobody, who cannot enter the namespaces.
        command.addAll(List.of("--runas", HostSupport.ownIds()));
        // It writes its pid once it is set up, which is the sign of a ready helper.
        command.addAll(List.of("--pid", "/proc/self/fd/1"));
        // Naming an interface and every address keeps it from needing a default route on the host.
        command.addAll(
                List.of("--config-net", "--interface", ipv6Interface.orElse("lo"), "--ns-ifname", Uplink.INTERFACE));
        command.addAll(List.of("--address", ADDRESS, "--netmask", "30", "--gateway", GATEWAY));
        command.addAll(
                ipv6Interface.isPresent()
                        ? List.of("--address", IPV6_ADDRESS, "--gateway", IPV6_GATEWAY)
                        : List.of("--ipv4-only"));
        command.addAll(List.of("--mac-addr", GATEWAY_MAC, "--ns-mac-addr", MAC, "--mtu", "" + Uplink.MTU));
        // Its defaults would forward every port, and open the host's loopback to the guest.
        command.addAll(List.of(
                "--no-map-gw", "--tcp-ns", "none", "--udp-ns", "none", "--tcp-ports", "none", "--udp-ports", "none"));
        return new Program(command, Map.of("LD_PRELOAD", "./" + PASTA_LIBRARY));
    }
}
