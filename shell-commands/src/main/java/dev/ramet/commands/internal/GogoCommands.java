package dev.ramet.commands.internal;

import dev.ramet.api.vm.StartFailure;
import dev.ramet.commands.internal.shell.Conversions;
import dev.ramet.commands.internal.shell.GogoSession;
import dev.ramet.commands.internal.shell.ShellClient;
import dev.ramet.commands.internal.verb.Rendering;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Converter;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Offers every command to Gogo as {@code ramet:VERB}, returning its value. */
@Component(service = {})
public final class GogoCommands {

    private final Dispatcher dispatcher;
    private final List<ServiceRegistration<?>> registrations;

    @Activate
    public GogoCommands(BundleContext context, @Reference PlatformCommands commands) {
        dispatcher = commands.dispatcher();
        List<String> verbs = Stream.concat(
                        Catalog.firstWords().stream().filter(word -> !word.equals("shell")), Stream.of("help"))
                .toList();
        registrations = List.of(
                register(context, this, "ramet", verbs),
                // Gogo's filters and control flow, without its shell, which would take over the daemon's streams.
                register(context, new Filters(), "gogo", List.of("echo", "grep", "head", "tail", "sort", "wc")),
                register(
                        context,
                        new ControlFlow(),
                        "gogo",
                        List.of("each", "if", "not", "while", "until", "try", "throw", "break", "continue")),
                context.registerService(Converter.class, new Conversions(context), null));
    }

    @Deactivate
    void close() {
        registrations.forEach(ServiceRegistration::unregister);
    }

    /** Gogo calls this for a command that has no method of its own, with its name first. */
    @SuppressWarnings("IdentifierName")
    public @Nullable Object _main(CommandSession session, String[] line) {
        ShellClient client = session.get(GogoSession.CLIENT) instanceof ShellClient own
                ? own
                : ShellClient.detached(session.currentDir());
        try {
            Dispatcher.Result result = dispatcher.invoke(List.of(line), client);
            if (result.status() == 0) {
                return result.value();
            }
            Optional.ofNullable(result.value()).map(Rendering::text).ifPresent(System.out::print);
            throw new StartFailure(result.status(), "exit status " + result.status());
        } finally {
            client.stopListening();
        }
    }

    private static ServiceRegistration<?> register(
            BundleContext context, Object commands, String scope, List<String> names) {
        return context.registerService(
                Object.class,
                commands,
                FrameworkUtil.asDictionary(
                        Map.of("osgi.command.scope", scope, "osgi.command.function", names.toArray(String[]::new))));
    }

    /** Loads Gogo's classes only when a shell first uses them. */
    public static final class Filters {
        @SuppressWarnings("IdentifierName")
        public void _main(CommandSession session, String[] line) {
            new org.apache.felix.gogo.jline.Posix(null)._main(session, line);
        }
    }

    /** As {@link Filters}. */
    public static final class ControlFlow {
        @SuppressWarnings("IdentifierName")
        public @Nullable Object _main(CommandSession session, Object[] line) throws Throwable {
            return new org.apache.felix.gogo.jline.Procedural()._main(session, line);
        }
    }
}
