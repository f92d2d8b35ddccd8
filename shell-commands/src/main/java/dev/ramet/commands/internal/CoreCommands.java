package dev.ramet.commands.internal;

import dev.ramet.api.Home;
import dev.ramet.api.client.Client;
import dev.ramet.api.client.CommandHandler;
import dev.ramet.api.service.Events;
import dev.ramet.api.service.Host;
import dev.ramet.api.service.Images;
import dev.ramet.api.service.Networks;
import dev.ramet.api.service.Vms;
import dev.ramet.api.service.Volumes;
import dev.ramet.api.snapshot.Pools;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.commands.internal.verb.LateServices;
import dev.ramet.commands.internal.verb.Services;
import java.util.List;
import org.apache.felix.service.command.CommandProcessor;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Serves the commands that need {@code core}. It goes when that does, which cuts them off, to be resumed later. */
@Component(
        service = {CommandHandler.class, CoreCommands.class},
        immediate = true)
public final class CoreCommands implements CommandHandler {
    private final Services.Core core;
    private final Dispatcher dispatcher;

    @Activate
    public CoreCommands(
            BundleContext context,
            @Reference Vms vms,
            @Reference Snapshots snapshots,
            @Reference Pools pools,
            @Reference Images images,
            @Reference Networks networks,
            @Reference Volumes volumes,
            @Reference Events events,
            @Reference Host host,
            @Reference LateServices late,
            @Reference Home home,
            @Reference CommandProcessor gogo) {
        Services.Core services = new Services.Core(vms, snapshots, pools, images, networks, volumes, events, host);
        core = services;
        dispatcher = new Dispatcher(new Services(() -> services, home, context, late, gogo));
    }

    Services.Core core() {
        return core;
    }

    @Override
    public boolean accepts(List<String> arguments) {
        return !PlatformCommands.serves(arguments);
    }

    @Override
    public int run(List<String> arguments, Client client) {
        return dispatcher.run(arguments, client);
    }
}
