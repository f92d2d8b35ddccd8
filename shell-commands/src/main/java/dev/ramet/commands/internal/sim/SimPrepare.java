package dev.ramet.commands.internal.sim;

import dev.ramet.api.service.Simulations;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Boot, set up and snapshot a simulation's system.", footer = "  ramet sim prepare compose.yaml")
public final class SimPrepare implements Verb {
    @Option(names = "--exact", description = "Prepare the one machine of exact runs.")
    private boolean exact;

    @Parameters(paramLabel = "FILE", description = "A Compose file with an x-ramet-sim section, or a project's folder.")
    private String file = "";

    @Override
    public String call(Invocation invocation) {
        Simulations simulations = invocation.services().simulations();
        return exact
                ? simulations.prepareExact(invocation.resolve(file), invocation.caller())
                : simulations.prepare(invocation.resolve(file), invocation.caller());
    }
}
