package dev.ramet.network.bridged.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.host.Examining;
import dev.ramet.api.host.Finding;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.api.network.Site;
import dev.ramet.api.network.Uplink;
import dev.ramet.api.network.Uplinking;
import dev.ramet.network.kit.Firewall;
import dev.ramet.network.kit.HostNetwork;
import dev.ramet.network.kit.Veth;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;
import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.Designate;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** The uplink is a veth pair, and the host's kernel translates what leaves by it. */
@Component(service = NetworkMode.class, configurationPid = "ramet.network.bridged")
@Designate(ocd = BridgedNetwork.Settings.class)
@ServiceRanking(20)
public final class BridgedNetwork implements NetworkMode, Uplinking, Examining {
    @ObjectClassDefinition(name = "The bridged network")
    public @interface Settings {
        @AttributeDefinition(description = "Where each VM's /30 comes from, in this order.")
        String[] subnets() default {"172.30.0.0/16", "10.213.0.0/16", "198.19.0.0/16"};
    }

    private final Home home;
    private volatile Settings settings;

    @Activate
    public BridgedNetwork(@Reference Home home, Settings settings) {
        this.home = home;
        this.settings = settings;
    }

    @Modified
    void configure(Settings changed) {
        settings = changed;
    }

    @Override
    public String name() {
        return "bridged";
    }

    @Override
    public Availability availability() {
        return HostNetwork.availability(name());
    }

    @Override
    public List<Finding> examine() {
        return Firewall.examine(name(), Set.of("inet", "ip"));
    }

    @Override
    public Optional<Uplink> planTrial(Site site) {
        return Optional.of(Veth.forTrial(site));
    }

    @Override
    public Uplink plan(Site site) {
        return Veth.lease(site, List.of(settings.subnets()), null).uplink(home, List.of(), List.of());
    }
}
