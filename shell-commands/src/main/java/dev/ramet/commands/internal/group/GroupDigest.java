package dev.ramet.commands.internal.group;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        description = "Print a digest of a Compose file, its images and what it mounts.",
        footer = "  ramet group digest -f compose.yaml")
public final class GroupDigest implements Verb {
    @Mixin
    private FileOptions file = new FileOptions();

    @Override
    public String call(Invocation invocation) {
        return invocation.services().groups().digest(file.read(invocation).group("any"), invocation.caller());
    }
}
