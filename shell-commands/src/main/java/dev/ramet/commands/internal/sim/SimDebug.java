package dev.ramet.commands.internal.sim;

import dev.ramet.api.client.Client;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.commands.internal.vm.ProcessOptions;
import dev.ramet.commands.internal.vm.Relay;
import dev.ramet.support.syntax.Quantities;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Open a shell, or run a command, in a clone of one moment of an exact run.",
        footer =
                "  ramet sim debug sim-results/seed-7/manifest.json --at 2537ms --service db -- psql -c 'table payments'")
public final class SimDebug implements Verb {
    @Option(
            names = "--at",
            paramLabel = "TIME",
            required = true,
            description = "Since the drivers began, such as 2537ms or 2.5s.")
    private String at = "";

    @Option(
            names = "--service",
            paramLabel = "S",
            description = "Where it runs (default: the first that has no driver).")
    private @Nullable String service;

    @Mixin
    private ProcessOptions options = new ProcessOptions();

    @Parameters(index = "0", paramLabel = "MANIFEST", description = "The manifest of an exact run.")
    private String manifest = "";

    @Parameters(index = "1..*", paramLabel = "CMD", description = "After --, the command (default: /bin/sh).")
    private List<String> command = new ArrayList<>();

    @Override
    public @Nullable Object call(Invocation invocation) {
        Client client = invocation.client();
        ProcessSpec process = options.toSpec(command, invocation);
        if (command.isEmpty()) {
            process = process.withArguments(List.of("/bin/sh"))
                    .withInput(true)
                    .withTerminal(
                            client.isTerminal(0) && client.isTerminal(1) ? client.terminalSize() : process.terminal());
        }
        Attachment session = invocation
                .services()
                .simulations()
                .debug(invocation.resolve(manifest), Quantities.duration(at), service, process, invocation.caller());
        new Relay(session).run(process, invocation);
        return null;
    }
}
