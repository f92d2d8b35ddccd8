package dev.ramet.commands.internal;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.device.Devices;
import dev.ramet.api.group.Groups;
import dev.ramet.api.host.Host;
import dev.ramet.api.image.Images;
import dev.ramet.api.network.Networks;
import dev.ramet.api.sim.Simulations;
import dev.ramet.api.snapshot.Pools;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.Events;
import dev.ramet.api.vm.Vms;
import dev.ramet.api.volume.Volumes;
import dev.ramet.support.Patience;
import dev.ramet.support.service.Baselines;
import dev.ramet.support.service.DockerSocket;
import dev.ramet.support.service.WebConsole;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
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

    public Devices devices() {
        return fromBundle(Devices.class, "core");
    }

    public Groups groups() {
        return fromBundle(Groups.class, "topology");
    }

    public WebConsole webConsole() {
        return fromBundle(WebConsole.class, "web.console");
    }

    public Optional<DockerSocket> dockerSocket() {
        return Optional.ofNullable(bundles.getServiceReference(DockerSocket.class))
                .map(bundles::getService);
    }

    public Simulations simulations() {
        return fromBundle(Simulations.class, "simulation");
    }

    /** A daemon that has just started may not have reached that bundle yet. */
    private <T> T fromBundle(Class<T> type, String bundle) {
        for (long end = System.nanoTime() + Patience.seconds(5).toNanos();
                System.nanoTime() - end < 0 && !Thread.currentThread().isInterrupted();
                LockSupport.parkNanos(10_000_000)) {
            T service = Optional.ofNullable(bundles.getServiceReference(type))
                    .map(bundles::getService)
                    .orElse(null);
            if (service != null) {
                return service;
            }
        }
        throw new RametException("the bundle dev.ramet." + bundle
                + ", or one that it needs, is not running; \"ramet shell lb\" lists them");
    }
}
