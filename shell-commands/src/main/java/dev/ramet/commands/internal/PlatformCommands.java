package dev.ramet.commands.internal;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.client.Client;
import dev.ramet.api.client.CommandHandler;
import dev.ramet.commands.internal.verb.LateServices;
import dev.ramet.commands.internal.verb.Services;
import java.util.List;
import java.util.Set;
import org.apache.felix.service.command.CommandProcessor;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/** Serves the commands that need no {@code core}, so that the shell can stop that bundle, and start it again. */
@Component(service = {CommandHandler.class, PlatformCommands.class})
public final class PlatformCommands implements CommandHandler {
    private static final Set<String> VERBS = Set.of("shell", "daemon", "version");

    private final Dispatcher dispatcher;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL, policy = ReferencePolicy.DYNAMIC)
    private volatile @Nullable CoreCommands coreCommands;

    @Activate
    public PlatformCommands(
            BundleContext context,
            @Reference Home home,
            @Reference LateServices late,
            @Reference CommandProcessor gogo) {
        dispatcher = new Dispatcher(new Services(this::core, home, context, late, gogo));
    }

    static boolean serves(List<String> arguments) {
        return !arguments.isEmpty() && VERBS.contains(arguments.getFirst());
    }

    public Dispatcher dispatcher() {
        return dispatcher;
    }

    @Override
    public boolean accepts(List<String> arguments) {
        return serves(arguments);
    }

    @Override
    public int run(List<String> arguments, Client client) {
        return dispatcher.run(arguments, client);
    }

    private Services.Core core() {
        CoreCommands current = coreCommands;
        if (current == null) {
            throw RametException.unavailable(
                    "the bundle dev.ramet.core, or one that it needs, is not running; \"lb\" lists them");
        }
        return current.core();
    }
}
