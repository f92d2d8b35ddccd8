package dev.ramet.commands.internal.snapshot;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Check a snapshot's files against their digests.", footer = "  ramet snapshot verify warm")
public final class SnapshotVerify implements Verb {
    @Parameters(paramLabel = "TAG", description = "The snapshot.")
    private String tag = "";

    @Override
    public String call(Invocation invocation) {
        invocation.services().snapshots().verify(tag);
        return tag + " is intact";
    }
}
