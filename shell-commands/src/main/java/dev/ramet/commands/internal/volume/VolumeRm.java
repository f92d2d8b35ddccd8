package dev.ramet.commands.internal.volume;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Verb;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Delete volumes, with their files.", footer = "  ramet volume rm data")
public final class VolumeRm implements Verb {
    @Option(
            names = {"-f", "--force"},
            description = "Remove the VMs that mount them too.")
    private boolean force;

    @Parameters(arity = "1..*", paramLabel = "NAME", description = "The volumes.")
    private List<String> names = new ArrayList<>();

    @Override
    public Listing<String> call(Invocation invocation) {
        return invocation.forEachName(
                names, name -> invocation.services().volumes().remove(name, force));
    }
}
