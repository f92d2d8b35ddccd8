package dev.ramet.commands.internal.verb;

import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.compose.ComposeFile;
import dev.ramet.compose.ProjectOptions;
import dev.ramet.support.Cancellation;
import java.util.List;
import java.util.Optional;

/** The group of the Compose project that the caller's folder belongs to. */
public final class HereProject {
    private HereProject() {}

    /** Empty if there is no such project, its files cannot be read, or it is not up. */
    public static Optional<GroupInfo> of(Invocation invocation) {
        try {

            String name = new ComposeFile(
                            new ProjectOptions(List.of(), null, List.of(), null), invocation.quietCaller())
                    .name();
            return Optional.of(invocation.services().groups().get(name));
        } catch (RametException e) {
            Cancellation.rethrowIfCancelled(e);
            return Optional.empty();
        }
    }
}
