package dev.ramet.commands.internal.snapshot;

import dev.ramet.commands.internal.verb.ExportFlags;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        description = "Write a snapshot to one compressed file, with its image and guest.",
        footer = {
            "  ramet snapshot export warm warm.ramet",
            "  ramet snapshot export warm warm.ramet.age --encrypt-to age1... --sign-key ~/.ssh/id_ed25519"
        })
public final class SnapshotExport implements Verb {
    @Parameters(index = "0", paramLabel = "TAG", description = "The snapshot.")
    private String tag = "";

    @Parameters(index = "1", paramLabel = "FILE", description = "The file, which is replaced if it exists.")
    private String file = "";

    @Mixin
    private ExportFlags keys = new ExportFlags();

    @Override
    public String call(Invocation invocation) {
        invocation
                .services()
                .snapshots()
                .exportTo(tag, invocation.resolve(file), keys.toOptions(invocation), invocation.caller());
        return file;
    }
}
