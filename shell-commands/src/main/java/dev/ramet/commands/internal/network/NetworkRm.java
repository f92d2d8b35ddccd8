package dev.ramet.commands.internal.network;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Verb;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Delete named networks.", footer = "  ramet network rm lan")
public final class NetworkRm implements Verb {
    @Option(
            names = {"-f", "--force"},
            description = "Remove their VMs too.")
    private boolean force;

    @Parameters(arity = "1..*", paramLabel = "NAME", description = "The networks.")
    private List<String> names = new ArrayList<>();

    @Override
    public Listing<String> call(Invocation invocation) {
        return invocation.forEachName(
                names, name -> invocation.services().networks().remove(name, force));
    }
}
