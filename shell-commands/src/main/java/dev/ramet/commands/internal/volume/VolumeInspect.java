package dev.ramet.commands.internal.volume;

import dev.ramet.api.service.VolumeInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Show a named volume as JSON.", footer = "  ramet volume inspect data")
public final class VolumeInspect implements Verb {
    @Parameters(paramLabel = "NAME", description = "The volume.")
    private String name = "";

    @Override
    public VolumeInfo call(Invocation invocation) {
        return invocation.services().volumes().get(name);
    }
}
