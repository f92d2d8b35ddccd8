package dev.ramet.commands.internal.snapshot;

import dev.ramet.commands.internal.verb.ExportFlags;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        description = "Send a snapshot to an OCI registry.",
        footer = {
            "  ramet snapshot push warm registry.example/team/db:warm",
            "  ramet snapshot push warm registry.example/team/db:warm --encrypt-to age1... --sign-key ~/.ssh/id_ed25519"
        })
public final class SnapshotPush implements Verb {
    @Parameters(index = "0", paramLabel = "TAG", description = "The snapshot.")
    private String tag = "";

    @Parameters(index = "1", paramLabel = "REF", description = "Where it goes.")
    private String reference = "";

    @Mixin
    private ExportFlags keys = new ExportFlags();

    @Override
    public String call(Invocation invocation) {
        invocation.services().snapshots().push(tag, reference, keys.toOptions(invocation), invocation.caller());
        return reference;
    }
}
