package dev.ramet.commands.internal.group;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Check that this host can restore a group's snapshot.", footer = "  ramet group verify seeded")
public final class GroupVerify implements Verb {
    @Parameters(paramLabel = "TAG", description = "The group's snapshot.")
    private String tag = "";

    @Override
    public String call(Invocation invocation) {
        invocation.services().groups().requireRestorable(tag);
        return tag;
    }
}
