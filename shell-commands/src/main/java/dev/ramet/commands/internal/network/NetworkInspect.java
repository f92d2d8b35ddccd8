package dev.ramet.commands.internal.network;

import dev.ramet.api.service.NetworkInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Show a named network and its members, as JSON.", footer = "  ramet network inspect lan")
public final class NetworkInspect implements Verb {
    @Parameters(paramLabel = "NAME", description = "The network.")
    private String name = "";

    @Override
    public NetworkInfo call(Invocation invocation) {
        return invocation.services().networks().get(name);
    }
}
