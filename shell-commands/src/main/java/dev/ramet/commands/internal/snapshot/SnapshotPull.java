package dev.ramet.commands.internal.snapshot;

import dev.ramet.commands.internal.verb.ImportFlags;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Fetch a snapshot from an OCI registry.",
        footer = {
            "  ramet snapshot pull registry.example/team/db:warm",
            "  ramet snapshot pull registry.example/team/db:warm --identity key.txt --allowed-signers signers"
        })
public final class SnapshotPull implements Verb {
    @Option(names = "--tag", paramLabel = "TAG", description = "Its name here (default: the one that it had).")
    private @Nullable String tag;

    @Parameters(paramLabel = "REF", description = "Where it is.")
    private String reference = "";

    @Mixin
    private ImportFlags keys = new ImportFlags();

    @Override
    public String call(Invocation invocation) {
        return invocation
                .services()
                .snapshots()
                .pull(reference, tag, keys.toOptions(invocation), invocation.caller())
                .name();
    }
}
