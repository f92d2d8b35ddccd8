package dev.ramet.commands.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.client.Client;
import dev.ramet.api.vm.Output;
import dev.ramet.commands.internal.shell.GogoSession;
import dev.ramet.commands.internal.shell.ShellClient;
import dev.ramet.commands.internal.verb.ClientInput;
import dev.ramet.commands.internal.verb.ClientStream;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = "Open a Gogo shell on the daemon, with Ramet's commands and Felix's.",
        footer = {"  ramet shell", "  ramet shell 'lb | grep ramet'"})
public final class Shell implements Verb {
    private static final int MAX_SCRIPT_BYTES = 1 << 20;

    @Parameters(
            paramLabel = "SCRIPT",
            description = "Run this and leave. Without it, and without a terminal, the script is standard input.")
    private List<String> words = new ArrayList<>();

    @Override
    public @Nullable Object call(Invocation invocation) {
        Client client = invocation.client();
        if (words.isEmpty() && client.isTerminal(0) && client.isTerminal(1)) {
            try {
                new InteractiveShell(invocation.services(), client).run();
            } catch (IOException e) {
                throw RametException.cannot("use the terminal", e);
            }
            return null;
        }
        String script =
                words.isEmpty() ? ClientInput.text(client, "the script", MAX_SCRIPT_BYTES) : String.join(" ", words);
        try (GogoSession session = new GogoSession(
                invocation.services(),
                new ShellClient(client.directory(), client, _ -> {}),
                new ClientStream(client, Output.Stream.STDOUT),
                new ClientStream(client, Output.Stream.STDERR))) {
            invocation.exitWith(session.execute(script));
        }
        return null;
    }
}
