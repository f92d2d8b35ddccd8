package dev.ramet.commands.internal.platform;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.service.HttpServers;
import java.util.HashMap;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Print the variables that point clients of Ramet's HTTP API here.",
        footer = "  eval \"$(ramet env api)\"; curl --unix-socket \"$RAMET_API_SOCKET\" http://ramet/v1/vms")
public final class EnvApi implements Verb {
    @Option(
            names = "--tcp",
            description = "Also a port on loopback, where the daemon listens from now on, and the owner's token.")
    private boolean tcp;

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Object call(Invocation invocation) {
        HttpServers servers = invocation.services().httpServers();
        Map<String, String> variables =
                new HashMap<>(Map.of("RAMET_API_SOCKET", servers.socket().toString()));
        if (tcp) {
            variables.put("RAMET_API_URL", servers.standing().toString());
            variables.put("RAMET_API_TOKEN", invocation.services().tenants().ownersSecret());
        }
        return Exports.of(variables, json);
    }
}
