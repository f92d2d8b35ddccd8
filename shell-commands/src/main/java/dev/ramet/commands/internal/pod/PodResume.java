package dev.ramet.commands.internal.pod;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The client of a group's {@code pod run} sends this by itself. */
@Command(hidden = true, description = "Follow a pod's group again, after the daemon has restarted.")
public final class PodResume implements Verb {
    @Parameters(paramLabel = "SERVICE", description = "The one whose end ends the pod; empty for any.")
    private String mainService = "";

    @Override
    public @Nullable Object call(Invocation invocation) {
        new PodGroup(mainService, invocation).follow(true);
        return null;
    }
}
