package dev.ramet.network.routed.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.host.Examining;
import dev.ramet.api.host.Finding;
import dev.ramet.api.network.Addressing;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.Site;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.network.Uplink;
import dev.ramet.api.network.Uplinking;
import dev.ramet.network.kit.Firewall;
import dev.ramet.network.kit.HostNetwork;
import dev.ramet.network.kit.Veth;
import dev.ramet.support.Digests;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;
import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.Designate;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** The host routes one IPv6 address to each guest over a veth pair, and answers for it on its own link. */
@Component(service = NetworkMode.class, configurationPid = "ramet.network.routed")
@Designate(ocd = RoutedNetwork.Settings.class)
@ServiceRanking(10)
public final class RoutedNetwork implements NetworkMode, Uplinking, Addressing, Examining {
    private static final int ATTEMPTS = 4096;

    @ObjectClassDefinition(name = "The routed network")
    public @interface Settings {
        @AttributeDefinition(description = "The prefix of a VM that gives none; if empty, the host's own /64.")
        String ipv6_prefix() default "";

        @AttributeDefinition(description = "Where each VM's IPv4 /30 comes from, in this order.")
        String[] subnets() default {"172.30.0.0/16", "10.213.0.0/16", "198.19.0.0/16"};
    }

    private final Home home;
    private volatile Settings settings;

    @Activate
    public RoutedNetwork(@Reference Home home, Settings settings) {
        this.home = home;
        this.settings = settings;
    }

    @Modified
    void configure(Settings changed) {
        settings = changed;
    }

    @Override
    public String name() {
        return "routed";
    }

    @Override
    public Availability availability() {
        return HostNetwork.availability(name())
                .and(() -> Files.exists(Path.of("/proc/net/if_inet6"))
                        ? new Availability.Available()
                        : new Availability.Unavailable("the host's kernel has no IPv6", "use --network bridged"));
    }

    @Override
    public List<Finding> examine() {
        return Firewall.examine(name(), Set.of("inet", "ip", "ip6"));
    }

    @Override
    public void check(NetworkSpec.Ipv6 asked) {
        HostIpv6 host = HostIpv6.read();
        Subnet prefix = prefixOf(asked, host);
        Subnet fixed = asked.address();
        if (fixed != null && (fixed.equals(prefix.at(0)) || fixed.equals(prefix.at(1)))) {
            throw RametException.invalid("the first two addresses of " + prefix + " are its routers'; choose another");
        }
    }

    @Override
    public Optional<Uplink> planTrial(Site site) {
        return Optional.of(Veth.forTrial(site));
    }

    @Override
    public Uplink plan(Site site) {
        HostIpv6 host = HostIpv6.read();
        NetworkSpec.Ipv6 asked = site.spec().ipv6();
        Subnet prefix = prefixOf(asked, host);
        Subnet address = lease(site, prefix, asked.address(), host);
        List<Subnet> peers = site.spec().egress().allowed().stream()
                .flatMap(rule -> rule.range().stream())
                .filter(range -> range.hasIpv6() && range.prefixLength() >= Math.min(64, prefix.prefixLength()))
                .toList();
        return Veth.lease(site, List.of(settings.subnets()), address).uplink(home, host.linksFor(address), peers);
    }

    private Subnet prefixOf(NetworkSpec.Ipv6 asked, HostIpv6 host) {
        Subnet prefix = asked.range()
                .or(() -> Optional.of(settings.ipv6_prefix())
                        .filter(text -> !text.isBlank())
                        .flatMap(text -> new NetworkSpec.Ipv6(Subnet.parse(text), null).range()))
                .or(host::ownPrefix)
                .orElseThrow(() -> RametException.unavailable(
                        "the host has no IPv6 /64 of its own; give a prefix that is routed to it with --ipv6-prefix"));
        if (!HostIpv6.isRoutable(prefix)) {
            throw RametException.invalid(prefix + " is not a range of global or unique local IPv6 addresses");
        }
        return prefix;
    }

    /** An address follows from the VM's id, so that it stays the same over a restart unless another has taken it. */
    private static Subnet lease(Site site, Subnet prefix, @Nullable Subnet fixed, HostIpv6 host) {
        if (fixed != null) {
            if (host.has(fixed) || !site.lease(fixed.address())) {
                throw RametException.conflict("another VM, or the host itself, has or routes " + fixed
                        + "; choose another --ipv6-address, or use --ipv6-prefix to be given one");
            }
            return fixed;
        }
        BigInteger usable = prefix.size().subtract(BigInteger.TWO);
        BigInteger first = new BigInteger(Digests.hex(Digests.of(site.tag().getBytes(UTF_8))), 16);
        return IntStream.range(0, usable.min(BigInteger.valueOf(ATTEMPTS)).intValue())
                .mapToObj(attempt -> prefix.at(
                        first.add(BigInteger.valueOf(attempt)).mod(usable).add(BigInteger.TWO)))
                .filter(address -> !host.has(address) && site.lease(address.address()))
                .findFirst()
                .orElseThrow(
                        () -> RametException.exhausted("no address of " + prefix + " is free; use a larger prefix"));
    }
}
