package dev.ramet.network.user.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.network.InVmm;
import dev.ramet.api.network.NetworkMode;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** The VMM's own user-mode network, which needs neither a tap nor a namespace. */
@Component(service = NetworkMode.class)
@ServiceRanking(50)
public final class UserNetwork implements NetworkMode, InVmm {
    @Override
    public String name() {
        return "user";
    }

    @Override
    public Availability availability() {
        return new Availability.Available();
    }
}
