package dev.ramet.commands.internal.group;

import dev.ramet.api.group.GroupSnapshotInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Verb;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Snapshot all VMs of a group as one consistent cut.",
        footer = "  ramet group snapshot shop --tag seeded")
public final class GroupSnapshot implements Verb {
    @Option(names = "--tag", paramLabel = "TAG", description = "Its name (default: the group's).")
    private @Nullable String tag;

    @Parameters(paramLabel = "GROUP", description = "The group, which carries on.")
    private String name = "";

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Object call(Invocation invocation) {
        GroupSnapshotInfo snapshot = invocation.services().groups().snapshot(name, tag == null ? name : tag);
        return json.choose(snapshot, snapshot.name());
    }
}
