package dev.ramet.commands.internal.image;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Verb;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Delete stored images. Their VMs and snapshots keep working.",
        footer = "  ramet image rm postgres:17")
public final class ImageRm implements Verb {
    @Option(
            names = {"-f", "--force"},
            description = "Accepted as in Podman; an image that VMs use can always go.")
    @SuppressWarnings("unused") // Accepted, and changes nothing.
    private boolean force;

    @Parameters(arity = "1..*", paramLabel = "IMAGE", description = "Names or ids.")
    private List<String> names = new ArrayList<>();

    @Override
    public Listing<String> call(Invocation invocation) {
        return invocation.forEachName(
                names, name -> invocation.services().images().remove(name));
    }
}
