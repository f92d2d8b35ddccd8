package dev.ramet.commands.internal.sim;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Print a seed's operations, faults and fake replies.",
        footer = "  ramet sim plan compose.yaml --seed 7")
public final class SimPlan implements Verb {
    @Option(names = "--seed", paramLabel = "N", required = true, description = "The seed.")
    private long seed;

    @Parameters(paramLabel = "FILE", description = "A Compose file with an x-ramet-sim section, or a project's folder.")
    private String file = "";

    @Override
    public String call(Invocation invocation) {
        return invocation.services().simulations().plan(invocation.resolve(file), seed, invocation.caller());
    }
}
