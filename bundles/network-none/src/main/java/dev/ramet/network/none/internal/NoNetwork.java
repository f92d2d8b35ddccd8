package dev.ramet.network.none.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.network.NetworkMode;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** A VM with loopback only. */
@Component
@ServiceRanking(-1000)
public final class NoNetwork implements NetworkMode {
    @Override
    public String name() {
        return "none";
    }

    @Override
    public Availability availability() {
        return new Availability.Available();
    }
}
