package dev.ramet.commands.internal.platform;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Verb;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        description = "Print the variables that point Docker's clients here.",
        footer = "  eval \"$(ramet env docker)\"")
public final class EnvDocker implements Verb {
    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Object call(Invocation invocation) {
        // With buildx installed, the clients would build by BuildKit's protocol.
        return Exports.of(
                Map.of(
                        "DOCKER_HOST",
                        "unix://" + invocation.services().awaitDockerSocket().path(),
                        "DOCKER_BUILDKIT",
                        "0"),
                json);
    }
}
