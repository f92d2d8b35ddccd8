package dev.ramet.commands.internal.group;

import dev.ramet.commands.internal.Invocation;
import dev.ramet.commands.internal.Listing;
import dev.ramet.commands.internal.Verb;
import dev.ramet.commands.internal.vm.Values;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Remove groups, with their VMs and networks.", footer = "  ramet down shop")
public final class Down implements Verb {
    @Option(
            names = {"-t", "--time", "--timeout"},
            paramLabel = "SECS",
            converter = Values.Seconds.class,
            description = "How long each VM has to stop (default: its stop_grace_period, or 10).")
    private @Nullable Duration grace;

    @Option(
            names = {"-v", "--volumes"},
            description = "Remove their volumes too, named and anonymous.")
    private boolean volumes;

    @Mixin
    private FileOptions project = new FileOptions();

    @Parameters(paramLabel = "GROUP", description = "The groups (default: the project's, as up names it).")
    private List<String> names = new ArrayList<>();

    @Override
    public Listing<String> call(Invocation invocation) {
        List<String> chosen = names.isEmpty() ? List.of(project.groupName(invocation)) : names;
        return Listing.lines(invocation.forEach(chosen, name -> {
            invocation.services().groups().down(name, grace, volumes);
            return name;
        }));
    }
}
