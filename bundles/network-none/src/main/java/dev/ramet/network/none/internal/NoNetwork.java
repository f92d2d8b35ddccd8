package dev.ramet.network.none.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.RametException;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.api.network.Nic;
import dev.ramet.api.network.PublishedPort;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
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

    @Override
    public Optional<Nic> plan(Path folder, List<PublishedPort> ports) {
        if (!ports.isEmpty()) {
            throw new RametException("a VM with no network cannot publish ports; drop -p or --network none");
        }
        return Optional.empty();
    }
}
