package dev.ramet.commands.internal.secret;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Verb;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = "Delete secrets. From now on, VMs' requests that need them are refused.",
        footer = "  ramet secret rm GITHUB_TOKEN")
public final class SecretRm implements Verb {
    @Parameters(paramLabel = "NAME", arity = "1..*", description = "The secrets.")
    private List<String> names = new ArrayList<>();

    @Override
    public Listing<String> call(Invocation invocation) {
        return invocation.forEachName(
                names, name -> invocation.services().secrets().remove(name));
    }
}
