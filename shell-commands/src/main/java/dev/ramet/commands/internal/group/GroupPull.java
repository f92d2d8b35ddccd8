package dev.ramet.commands.internal.group;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Fetch a group's snapshot from an OCI registry.",
        footer = "  ramet group pull registry.example/team/shop:seeded")
public final class GroupPull implements Verb {
    @Option(names = "--tag", paramLabel = "TAG", description = "Its name here (default: the one that it had).")
    private @Nullable String tag;

    @Parameters(paramLabel = "REF", description = "Where it is.")
    private String reference = "";

    @Override
    public String call(Invocation invocation) {
        return invocation
                .services()
                .groups()
                .pull(reference, tag, invocation.caller())
                .name();
    }
}
