package dev.ramet.commands.internal;

import dev.ramet.api.Home;
import dev.ramet.api.host.Baselines;
import dev.ramet.api.host.Host;
import dev.ramet.api.image.Images;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.Vms;
import org.osgi.framework.BundleContext;

/** What commands work with. */
public record Services(
        Vms vms,
        Snapshots snapshots,
        Images images,
        Host host,
        Baselines baselines,
        Home home,
        BundleContext bundles,
        org.apache.felix.service.command.CommandProcessor gogo) {}
