package dev.ramet.commands.internal.snapshot;

import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Services;
import dev.ramet.commands.internal.verb.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Delete snapshots, of VMs or of groups.", footer = "  ramet snapshot rm warm")
public final class SnapshotRm implements Verb {
    @Option(
            names = {"-f", "--force"},
            description = "Also one that has clones; they keep the files they need.")
    private boolean force;

    @Parameters(arity = "1..*", paramLabel = "TAG", description = "The snapshots.")
    private List<String> tags = new ArrayList<>();

    @Override
    public Listing<String> call(Invocation invocation) {
        Services services = invocation.services();
        Set<String> ofVms =
                services.snapshots().list().stream().map(SnapshotInfo::name).collect(Collectors.toSet());
        return invocation.forEachName(tags, tag -> {
            if (!ofVms.contains(tag) && services.groups().hasSnapshot(tag)) {
                services.groups().removeSnapshot(tag, force);
            } else {
                services.snapshots().remove(tag, force);
            }
        });
    }
}
