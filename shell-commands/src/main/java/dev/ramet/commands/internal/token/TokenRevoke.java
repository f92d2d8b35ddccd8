package dev.ramet.commands.internal.token;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Verb;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "End tokens, and their requests. Their VMs are paused until they expire.",
        footer = "  ramet token revoke --remove ada")
public final class TokenRevoke implements Verb {
    @Option(names = "--remove", description = "Remove their VMs and snapshots too.")
    private boolean remove;

    @Parameters(paramLabel = "NAME", arity = "1..*", description = "The tokens.")
    private List<String> names = new ArrayList<>();

    @Override
    public Listing<String> call(Invocation invocation) {
        return invocation.forEachName(
                names, name -> invocation.services().tenants().revoke(name, remove));
    }
}
