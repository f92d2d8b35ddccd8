package dev.ramet.commands.internal.platform;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Verb;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        description = "Print the variables that point E2B's clients here, with the owner's token.",
        footer = "  eval \"$(ramet env e2b)\"")
public final class EnvE2b implements Verb {
    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Object call(Invocation invocation) {
        String url = invocation.services().httpServers().standing().toString();
        return Exports.of(
                Map.of(
                        "E2B_API_URL",
                        url,
                        "E2B_SANDBOX_URL",
                        url,
                        "E2B_API_KEY",
                        "e2b_" + invocation.services().tenants().ownersSecret()),
                json);
    }
}
