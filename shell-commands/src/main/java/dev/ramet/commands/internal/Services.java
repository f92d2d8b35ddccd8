package dev.ramet.commands.internal;

import dev.ramet.api.Home;
import dev.ramet.api.host.Baselines;
import dev.ramet.api.host.Host;
import dev.ramet.api.image.Images;
import dev.ramet.api.network.Networks;
import dev.ramet.api.snapshot.Pools;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.Events;
import dev.ramet.api.vm.Vms;
import dev.ramet.api.volume.Volumes;
import java.util.function.Supplier;
import org.osgi.framework.BundleContext;

/** What commands work with. Those of {@code core} are looked up at each use, since a shell outlives them. */
public record Services(
        Supplier<Core> core, Home home, BundleContext bundles, org.apache.felix.service.command.CommandProcessor gogo) {
    /** The services that come and go with the bundle {@code core}. */
    public record Core(
            Vms vms,
            Snapshots snapshots,
            Pools pools,
            Images images,
            Networks networks,
            Volumes volumes,
            Events events,
            Host host,
            Baselines baselines) {}

    public Vms vms() {
        return core.get().vms();
    }

    public Snapshots snapshots() {
        return core.get().snapshots();
    }

    public Pools pools() {
        return core.get().pools();
    }

    public Images images() {
        return core.get().images();
    }

    public Networks networks() {
        return core.get().networks();
    }

    public Volumes volumes() {
        return core.get().volumes();
    }

    public Events events() {
        return core.get().events();
    }

    public Host host() {
        return core.get().host();
    }

    public Baselines baselines() {
        return core.get().baselines();
    }
}
