package dev.ramet.core.internal.network;

import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.network.Addressing;
import dev.ramet.api.network.InVmm;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.Protocol;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.network.Uplink;
import dev.ramet.api.network.Uplinking;
import dev.ramet.api.network.VmAddress;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.confinement.Confinement;
import dev.ramet.core.internal.confinement.OnceOnly;
import dev.ramet.core.internal.folder.Holdings;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.host.Choice;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.model.GuestInterface;
import dev.ramet.core.internal.model.Names;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.Wiring;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Chooses a VM's network mode, refuses what it cannot give, and plans each start. */
@Component(service = NetworkPlanner.class)
public final class NetworkPlanner {
    private static final int TAG_LENGTH = 10;
    private static final int MAX_ALIASES = 32;
    private static final int DNS_PORT = 53;

    private final Home home;
    private final Backends backends;
    private final NetworkStore store;
    private final Confinement confinement;
    private final Trials trials;
    private final ProxyLogins logins = new ProxyLogins();

    @Activate
    public NetworkPlanner(
            @Reference Home home,
            @Reference Backends backends,
            @Reference NetworkStore store,
            @Reference Confinement confinement) {
        this.home = home;
        this.backends = backends;
        this.store = store;
        this.confinement = confinement;
        trials = new Trials(home, store);
    }

    public NetworkStore store() {
        return store;
    }

    public ProxyLogins logins() {
        return logins;
    }

    /** Has each mode carry a packet again before it next counts as available. */
    public void forgetTrials() {
        trials.forget();
    }

    /** What the mode needs, what its router does, and whether the two have carried a packet. */
    public Availability availability(NetworkMode mode) {
        return mode instanceof Uplinking
                ? mode.availability()
                        .and(Router.NFT::availability)
                        .and(confinement::taps)
                        .and(() -> trials.verdict(mode))
                : mode.availability();
    }

    /** The mode asked for, or its fallback if only that works here. What it could not give is refused. */
    public NetworkMode choose(String requested, NetworkSpec spec, List<PublishedPort> ports, Progress progress) {
        Choice<NetworkMode> modes = backends.networks();
        if (!requested.equals(VmSpec.Backends.AUTO) && !modes.knows(requested)) {
            throw RametException.notFound(
                    "there is no network or network mode \"%s\"; the modes are %s, and \"ramet network ls\" lists the networks"
                            .formatted(requested, modes.names()));
        }
        NetworkMode mode = modes.demanded(requested).orElseGet(() -> modes.choose(requested));
        Availability found = availability(mode);
        if (found instanceof Availability.Unavailable(String reason, String fix)) {
            Optional<NetworkMode> fallback =
                    mode.fallback().filter(modes::knows).map(modes::choose);
            Optional<String> lack = fallback.flatMap(other -> lack(other, spec, ports));
            if (fallback.isEmpty() || lack.isPresent()) {
                throw RametException.unavailable(
                        reason + lack.map(what -> ", which " + what + " needs").orElse("") + "\nFix: " + fix);
            }
            mode = fallback.get();
            new OnceOnly(home, progress)
                    .notice(
                            "network",
                            reason + ", so VMs get the network mode " + mode.name()
                                    + ". \"ramet doctor\" has the fix.");
        }
        check(mode, spec, ports);
        if (mode instanceof InVmm && !spec.proxies().isEmpty()) {
            progress.notice("The network mode " + mode.name()
                    + " cannot log in to your proxy; -e https_proxy gives the guest your password");
        }
        return mode;
    }

    public RunningRouter routerOf(VmCell cell, Keeper keeper) {
        return new RunningRouter(home, store, cell, keeper);
    }

    public static int interfaceCount(NetworkMode mode, NetworkSpec spec) {
        return mode instanceof Uplinking || mode instanceof InVmm ? spec.cardCount() : 0;
    }

    /** Takes the VM's addresses. Whether or not it then starts, {@link Holdings#release} gives them back. */
    public Wiring plan(
            NetworkMode mode,
            String id,
            Path folder,
            NetworkSpec spec,
            List<PublishedPort> ports,
            List<VmAddress> earlier,
            boolean isSandbox) {
        try {
            Holdings.release(folder);
        } catch (IOException e) {
            throw RametException.cannot("give back the VM's earlier addresses", e);
        }
        if (!(mode instanceof Uplinking uplinking)) {
            return mode instanceof InVmm ? inVmm(spec, ports) : Wiring.NONE;
        }
        Holdings holdings = new Holdings(folder);
        List<GuestInterface> interfaces = new ArrayList<>(spec.ownCard() ? List.of(GuestInterface.OWN) : List.of());
        spec.joins().forEach(join -> interfaces.add(store.join(join, earlier, holdings)));
        VmSite site = new VmSite(id.substring(0, TAG_LENGTH), folder, spec, ports, List.copyOf(interfaces), holdings);
        Uplink uplink = Wiring.uplinkIndex(interfaces) < 0 ? null : uplinking.plan(site);
        return new Router(
                        home,
                        store,
                        site,
                        uplink,
                        uplinking.leavesTcpToRamet(),
                        isSandbox,
                        logins.handOver(spec.proxies(), folder))
                .wire(mode.name());
    }

    private static Wiring inVmm(NetworkSpec spec, List<PublishedPort> ports) {
        String resolvConf = "nameserver " + GuestInterface.OWN.subnet().at(3) + "\n" + Router.hostSearchDomains();
        return new Wiring(
                List.of(GuestInterface.OWN),
                true,
                null,
                resolvConf,
                ports,
                spec.forwardLocalhost(),
                List.of(),
                Map.of(),
                List.of(),
                null);
    }

    /** What the VM asks for that this mode has not. */
    private static Optional<String> lack(NetworkMode mode, NetworkSpec spec, List<PublishedPort> ports) {
        if (!spec.ipv6().equals(NetworkSpec.Ipv6.NONE) && !(mode instanceof Addressing)) {
            return Optional.of("--ipv6-prefix or --ipv6-address");
        }
        if (mode instanceof Uplinking) {
            return Optional.empty();
        }
        if (!spec.joins().isEmpty()) {
            return Optional.of("a named network");
        }
        if (spec.resolver().reachesHost() && mode instanceof InVmm) {
            return Optional.of("host-gateway");
        }
        if (!spec.secrets().isEmpty()) {
            return Optional.of("a secret");
        }
        if (!spec.standIns().isEmpty()) {
            return Optional.of("a stand-in");
        }
        if (!spec.egress().allowed().isEmpty() || (spec.egress().deny() && mode instanceof InVmm)) {
            return Optional.of("an egress policy");
        }
        if (mode instanceof InVmm) {
            List<Integer> udp = ports.stream()
                    .filter(port -> port.protocol() == Protocol.UDP)
                    .map(PublishedPort::guestPort)
                    .toList();
            if (Set.copyOf(udp).size() < udp.size()) {
                return Optional.of("publishing one UDP port twice");
            }
            return ports.stream().anyMatch(port -> port.hostIp().contains(":"))
                    ? Optional.of("publishing on an IPv6 address")
                    : Optional.empty();
        }
        return !ports.isEmpty()
                ? Optional.of("publishing a port")
                : spec.forwardLocalhost().stream().findAny().map(_ -> "--forward-localhost");
    }

    private void check(NetworkMode mode, NetworkSpec spec, List<PublishedPort> ports) {
        lack(mode, spec, ports).ifPresent(what -> {
            throw RametException.invalid("%s does not go with the network mode %s; drop it, or choose another --network"
                    .formatted(what, mode.name()));
        });
        if (mode instanceof Addressing addressing) {
            addressing.check(spec.ipv6());
        }
        for (int port : spec.forwardLocalhost()) {
            if (port == DNS_PORT) {
                throw RametException.invalid(
                        "--forward-localhost cannot take port 53; the guest's DNS reaches the host's already");
            }
            if (ports.stream()
                    .anyMatch(published -> published.guestPort() == port && published.protocol() == Protocol.TCP)) {
                throw RametException.invalid(
                        "the guest's port " + port
                                + " is both published and forwarded to the host, so its clients would reach the host; use another for one");
            }
        }
        checkJoins(spec);
    }

    private void checkJoins(NetworkSpec spec) {
        if (!spec.aliases().isEmpty() && spec.joins().isEmpty()) {
            throw RametException.invalid("an alias needs a named network; give one with --network");
        }
        if (!spec.resolver().links().isEmpty() && spec.joins().isEmpty()) {
            throw RametException.invalid(
                    "a link needs a named network, since VMs on the default one do not reach each other; put both on one with --network");
        }
        if (spec.aliases().size() > MAX_ALIASES) {
            throw RametException.invalid("a VM has at most " + MAX_ALIASES + " aliases");
        }
        for (String alias : spec.aliases()) {
            boolean scoped = spec.joins().stream().anyMatch(join -> alias.endsWith("@" + join.network()));
            Names.requireValid(scoped ? alias.substring(0, alias.lastIndexOf('@')) : alias);
        }
        List<Subnet> earlier = new ArrayList<>(spec.ownCard() ? List.of(GuestInterface.OWN.subnet()) : List.of());
        boolean leadsOut = spec.ownCard();
        for (NetworkSpec.Join join : spec.joins()) {
            NamedNetwork network = store.get(join.network());
            Optional.ofNullable(join.address()).ifPresent(network::requireUsable);
            if (earlier.stream().anyMatch(network.subnet()::overlaps)) {
                throw RametException.invalid(
                        "the subnet %s of the network %s overlaps that of another of the VM's interfaces"
                                .formatted(network.subnet(), network.name()));
            }
            earlier.add(network.subnet());
            leadsOut |= !network.internal();
        }
        if (!leadsOut && !(spec.egress().allowed().isEmpty() && spec.secrets().isEmpty())) {
            throw RametException.invalid((spec.secrets().isEmpty() ? "--allow" : "--secret")
                    + " needs a way out, but all the VM's networks are internal; add --network rootless");
        }
    }
}
