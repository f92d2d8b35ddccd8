package dev.ramet.commands.internal.group;

import dev.ramet.api.service.Volumes;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Values;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.compose.ComposeFile;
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
        if (names.isEmpty() && !isUp(project.groupName(invocation), invocation)) {
            return clearUpAfterProject(invocation);
        }
        List<String> chosen = names.isEmpty() ? List.of(project.groupName(invocation)) : names;
        return invocation.forEachName(
                chosen, name -> invocation.services().groups().down(name, grace, volumes));
    }

    private static boolean isUp(String name, Invocation invocation) {
        return invocation.services().groups().list().stream()
                .anyMatch(group -> group.name().equals(name));
    }

    /** As in Compose, a project that is down already is no error, and may still have its named volumes. */
    private Listing<String> clearUpAfterProject(Invocation invocation) {
        ComposeFile compose = project.read(invocation);
        invocation.progress().notice("The group " + compose.name() + " is not up.");
        Volumes all = invocation.services().volumes();
        List<String> left = volumes
                ? compose.group(compose.name(), List.of("*"), List.of()).volumes().stream()
                        .filter(all::exists)
                        .toList()
                : List.of();
        return invocation.forEachName(left, volume -> all.remove(volume, false));
    }
}
