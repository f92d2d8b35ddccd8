package dev.ramet.commands.internal.snapshot;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = "Send a snapshot to an OCI registry.",
        footer = "  ramet snapshot push warm registry.example/team/db:warm")
public final class SnapshotPush implements Verb {
    @Parameters(index = "0", paramLabel = "TAG", description = "The snapshot.")
    private String tag = "";

    @Parameters(index = "1", paramLabel = "REF", description = "Where it goes.")
    private String reference = "";

    @Override
    public String call(Invocation invocation) {
        invocation.services().snapshots().push(tag, reference, invocation.caller());
        return reference;
    }
}
