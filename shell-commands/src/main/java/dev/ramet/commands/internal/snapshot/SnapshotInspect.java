package dev.ramet.commands.internal.snapshot;

import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Print a snapshot as JSON.", footer = "  ramet snapshot inspect warm")
public final class SnapshotInspect implements Verb {
    @Parameters(paramLabel = "TAG", description = "The snapshot.")
    private String tag = "";

    @Override
    public SnapshotInfo call(Invocation invocation) {
        return invocation.services().snapshots().get(tag);
    }
}
