package dev.ramet.commands.internal.snapshot;

import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Verb;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = "Delete the cache's snapshots, and others that have no clones.",
        footer = {"  ramet snapshot prune", "  ramet snapshot prune --all -f --image oci:./postgres"})
public final class SnapshotPrune implements Verb {
    @Option(
            names = {"-a", "--all"},
            description = "Those that you took as well. They cannot be made again, so this needs -f.")
    private boolean all;

    @Option(
            names = {"-f", "--force"},
            description = "Confirm --all.")
    private boolean force;

    @Option(names = "--image", paramLabel = "IMAGE", description = "Only those of this image, as it was given to run.")
    private @Nullable String image;

    @Override
    public Listing<String> call(Invocation invocation) {
        if (all && !force) {
            throw RametException.invalid("--all deletes your own snapshots too; add -f if you mean that");
        }
        return Listing.lines(invocation
                .services()
                .snapshots()
                .prune(snapshot -> (all || snapshot.origin() == SnapshotInfo.Origin.SYSTEM)
                        && (image == null || snapshot.image().equals(image))));
    }
}
