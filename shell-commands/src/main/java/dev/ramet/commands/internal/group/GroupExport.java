package dev.ramet.commands.internal.group;

import dev.ramet.commands.internal.verb.ExportFlags;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        description = "Write a group's snapshot to one file.",
        footer = {
            "  ramet group export seeded seeded.zip",
            "  ramet group export seeded seeded.zip.age --encrypt-to age1... --sign-key ~/.ssh/id_ed25519"
        })
public final class GroupExport implements Verb {
    @Parameters(index = "0", paramLabel = "TAG", description = "The group's snapshot.")
    private String tag = "";

    @Parameters(index = "1", paramLabel = "FILE", description = "The file, which is replaced if it exists.")
    private String file = "";

    @Mixin
    private ExportFlags keys = new ExportFlags();

    @Override
    public String call(Invocation invocation) {
        invocation
                .services()
                .groups()
                .exportTo(tag, invocation.resolve(file), keys.toOptions(invocation), invocation.caller());
        return file;
    }
}
