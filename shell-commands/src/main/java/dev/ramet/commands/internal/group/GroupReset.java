package dev.ramet.commands.internal.group;

import dev.ramet.api.group.GroupInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Verb;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Return copies to their snapshot, on the same ports.", footer = "  ramet group reset ada")
public final class GroupReset implements Verb {
    @Parameters(arity = "1..*", paramLabel = "GROUP", description = "The copies.")
    private List<String> names = new ArrayList<>();

    @Override
    public Listing<GroupInfo> call(Invocation invocation) {
        return Listing.lines(invocation.forEach(names, invocation.services().groups()::reset), GroupInfo::name);
    }
}
