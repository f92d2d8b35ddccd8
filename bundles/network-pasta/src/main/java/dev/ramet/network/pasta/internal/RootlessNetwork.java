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
import java.nio.file.Path;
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
        return PASTA.availability().and(HostSupport::tap);
    }

    @Override
    public Optional<String> fallback() {
        return Optional.of("user");
    }

    /** Debian 12's pasta loses the answer to a connection that the guest has half-closed. */
    @Override
    public boolean leavesTcpToRamet() {
        return true;
    }

    @Override
    public Uplink plan(Site site) {
        return uplink(site, HostSupport.ipv6Interface());
    }

    @Override
    public Optional<Uplink> planTrial(Site site) {
        return Optional.of(uplink(site, Optional.empty()));
    }

    private Uplink uplink(Site site, Optional<String> ipv6Interface) {
        return new Uplink(
                ipv6Interface.isPresent() ? new Uplink.Ipv6.Translated() : new Uplink.Ipv6.None(),
                List.of(),
                List.of(),
                List.of(new Uplink.Helper(new Program(pasta(ipv6Interface), lightening(site)), false)));
    }

    private List<String> pasta(Optional<String> ipv6Interface) {
        // The gate makes the uplink, and starts pasta for the first packet that is to leave by it.
        List<String> command =
                new ArrayList<>(List.of(home.libexec().resolve("ramet-gate").toString(), "uplink"));
        command.addAll(List.of(Uplink.INTERFACE, "" + Uplink.MTU, ADDRESS, GATEWAY));
        command.addAll(ipv6Interface.isPresent() ? List.of(IPV6_ADDRESS, IPV6_GATEWAY) : List.of("", ""));
        command.addAll(List.of(PASTA.path().toString(), "--foreground", "--quiet", "--no-tcp"));
        command.addAll(List.of("--netns", "/run/user/0/netns/router", "--no-netns-quit"));
        // As root of the user namespace it would otherwise become nobody, whom that namespace has not.
        command.addAll(List.of("--runas", "0:0"));
        // Naming an interface and every address keeps it from needing a default route on the host.
        command.addAll(List.of("--interface", ipv6Interface.orElse("lo"), "--ns-ifname", Uplink.INTERFACE));
        command.addAll(List.of("--address", ADDRESS, "--netmask", "30", "--gateway", GATEWAY));
        command.addAll(
                ipv6Interface.isPresent()
                        ? List.of("--address", IPV6_ADDRESS, "--gateway", IPV6_GATEWAY)
                        : List.of("--ipv4-only"));
        command.addAll(List.of("--mac-addr", GATEWAY_MAC, "--mtu", "" + Uplink.MTU));
        // Its defaults would forward every port, and open the host's loopback to the guest.
        command.addAll(List.of(
                "--no-map-gw", "--tcp-ns", "none", "--udp-ns", "none", "--tcp-ports", "none", "--udp-ports", "none"));
        return command;
    }

    /** The library only saves memory, so it is left out where pasta's profile would deny it. */
    private Map<String, String> lightening(Site site) {
        try {
            Path library = home.libexec().resolve(PASTA_LIBRARY).toRealPath();
            if (HostSupport.hasAppArmor()) {
                return library.startsWith("/usr/lib") ? Map.of("LD_PRELOAD", library.toString()) : Map.of();
            }
            Folders.placeLibrary(library, site.folder().resolve(PASTA_LIBRARY));
            return Map.of("LD_PRELOAD", "./" + PASTA_LIBRARY);
        } catch (IOException e) {
            throw RametException.cannot("prepare the network", e);
        }
    }
}
