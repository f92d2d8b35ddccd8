package dev.ramet.commands.internal.group;
import picocli.CommandLine.Command;
import dev.ramet.commands.internal.Invocation;
import picocli.CommandLine.Parameters;
import dev.ramet.commands.internal.Verb;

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
