package dev.ramet.commands.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.client.Client;
import dev.ramet.api.client.CommandHandler;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.StartFailure;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Rendering;
import dev.ramet.commands.internal.verb.Services;
import dev.ramet.commands.internal.verb.TraceOption;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.commands.internal.vm.ProxyVariable;
import dev.ramet.support.PassedOver;
import dev.ramet.support.RawText;
import dev.ramet.support.Swaps;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** Runs a command line: for the client here, and for Gogo through {@link #invoke}. */
public final class Dispatcher {
    private static final Logger LOG = System.getLogger(Dispatcher.class.getName());

    /** What a command came to. */
    public record Result(@Nullable Object value, int status) {}

    private final Services services;
    private final Parsers parsers = new Parsers();

    Dispatcher(Services services) {
        this.services = services;
    }

    int run(List<String> arguments, Client client) {
        try {
            Result result = invoke(arguments, client);
            Object value = result.value();
            if (value != null) {
                client.write(new Output(Output.Stream.STDOUT, ByteBuffer.wrap(RawText.encode(Rendering.text(value)))));
            }
            return result.status();
        } catch (RuntimeException | LinkageError e) {
            if (client.isLeaving()) {
                return CommandHandler.NO_STATUS;
            }
            client.notify("ramet: "
                    + explain(Swaps.explain(e).map(Throwable.class::cast).orElse(e)) + "\n");
            return e instanceof StartFailure failure ? failure.status() : Invocation.FAILED;
        }
    }

    public Result invoke(List<String> line, Client client) {
        Catalog.Selection selection = Catalog.select(line);
        Optional<CommandLine> found = parsers.take(selection.name());
        if (found.isEmpty()) {
            return new Result(
                    Catalog.overview(selection.name()),
                    selection.arguments().contains("--help") ? 0 : Invocation.FAILED);
        }
        CommandLine parser = found.get();
        CommonOptions common = (CommonOptions) requireNonNull(parser.getMixins().get("common"));
        try {
            parser.parseArgs(selection.arguments().toArray(String[]::new));
        } catch (CommandLine.ParameterException e) {
            throw new RametException(
                    RametException.Kind.INVALID,
                    e.getMessage() + "; see \"" + parser.getCommandName() + " --help\"",
                    e);
        }
        if (common.help) {
            return new Result(parser.getUsageMessage(CommandLine.Help.Ansi.OFF), 0);
        }
        ClientProgress bars = new ClientProgress(client);
        Invocation invocation = new Invocation(services, client, common.showsProgress() ? bars : Progress.SILENT);
        try {
            offerProxyLogins(client);
            Verb verb = parser.getCommand();
            boolean traced = parser.getMixins().values().stream()
                    .anyMatch(mixin -> mixin instanceof TraceOption option && option.wanted);
            Object value = traced ? TraceOption.trace(client, () -> verb.call(invocation)) : verb.call(invocation);
            if (selection.name().matches("(.* )?ls|doctor")) {
                PassedOver.reasons().forEach(reason -> client.notify("ramet: " + reason + "\n"));
            }
            return new Result(value, invocation.status());
        } catch (RuntimeException e) {
            if (common.showsCauses()) {
                StringWriter trace = new StringWriter();
                e.printStackTrace(new PrintWriter(trace));
                client.notify(trace.toString());
            }
            throw e;
        } finally {
            bars.clear();
            parsers.giveBack(selection.name(), parser);
        }
    }

    /** No record holds them, so a new daemon learns them from whichever command comes first. */
    private void offerProxyLogins(Client client) {
        try {
            ProxyVariable.allOf(client.environment()).stream()
                    .flatMap(variable -> variable.login().stream())
                    .forEach(login -> services.networks().rememberProxyLogin(login));
        } catch (RametException e) {
            // The bundle core is stopped, and this may be the command that starts it.
        }
    }

    private String explain(Throwable failure) {
        if (failure instanceof RametException) {
            return String.valueOf(failure.getMessage());
        }
        LOG.log(Level.ERROR, "a command failed", failure);
        return "internal error: " + failure + "; the details are in "
                + services.home().state().resolve("daemon.log");
    }
}
