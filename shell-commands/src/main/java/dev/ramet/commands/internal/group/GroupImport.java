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
        description = "Store a group's snapshot from an exported file.",
        footer = {
            "  ramet group import seeded.zip",
            "  ramet group import seeded.zip.age --identity key.txt --allowed-signers signers"
        })
public final class GroupImport implements Verb {
    @Option(names = "--tag", paramLabel = "TAG", description = "Its name here (default: the one that it had).")
    private @Nullable String tag;

    @Parameters(paramLabel = "FILE", description = "The file.")
    private String file = "";

    @Mixin
    private ImportFlags keys = new ImportFlags();

    @Override
    public String call(Invocation invocation) {
        return invocation
                .services()
                .groups()
                .importFrom(invocation.resolve(file), tag, keys.toOptions(invocation), invocation.caller())
                .name();
    }
}
