package dev.ramet.commands.internal.group;

import dev.ramet.commands.internal.verb.ExportFlags;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        description = "Send a group's snapshot to an OCI registry.",
        footer = {
            "  ramet group push seeded registry.example/team/shop:seeded",
            "  ramet group push seeded registry.example/team/shop:seeded --encrypt-to age1... --sign-key ~/.ssh/id_ed25519"
        })
public final class GroupPush implements Verb {
    @Parameters(index = "0", paramLabel = "TAG", description = "The group's snapshot.")
    private String tag = "";

    @Parameters(index = "1", paramLabel = "REF", description = "Where it goes.")
    private String reference = "";

    @Mixin
    private ExportFlags keys = new ExportFlags();

    @Override
    public String call(Invocation invocation) {
        invocation.services().groups().push(tag, reference, keys.toOptions(invocation), invocation.caller());
        return reference;
    }
}
