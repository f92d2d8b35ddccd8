package dev.ramet.commands.internal.snapshot;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        description = "Write a snapshot to one compressed file, with its image and guest.",
        footer = "  ramet snapshot export warm warm.ramet")
public final class SnapshotExport implements Verb {
    @Parameters(index = "0", paramLabel = "TAG", description = "The snapshot.")
    private String tag = "";

    @Parameters(index = "1", paramLabel = "FILE", description = "The file, which is replaced if it exists.")
    private String file = "";

    @Override
    public String call(Invocation invocation) {
        invocation.services().snapshots().exportTo(tag, invocation.resolve(file), invocation.caller());
        return file;
    }
}
