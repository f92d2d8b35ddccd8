package dev.ramet.commands.internal.group;

import dev.ramet.commands.internal.verb.ImportFlags;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Fetch a group's snapshot from an OCI registry.",
        footer = {
            "  ramet group pull registry.example/team/shop:seeded",
            "  ramet group pull registry.example/team/shop:seeded --identity key.txt --allowed-signers signers"
        })
public final class GroupPull implements Verb {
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
                .groups()
                .pull(reference, tag, keys.toOptions(invocation), invocation.caller())
                .name();
    }
}
