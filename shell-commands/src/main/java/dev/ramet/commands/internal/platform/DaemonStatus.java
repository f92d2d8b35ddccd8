package dev.ramet.commands.internal.platform;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.service.DockerSocket;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(description = "Show the running daemon; fails if there is none.", footer = "  ramet daemon status --json")
public final class DaemonStatus implements Verb {
    /** The Docker socket is null while no bundle serves one. */
    public record Status(
            long pid, String version, Path home, @Nullable Path dockerSocket) {}

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Object call(Invocation invocation) {
        Status status = new Status(
                ProcessHandle.current().pid(),
                Version.of(invocation),
                invocation.services().home().state(),
                invocation.services().dockerSocket().map(DockerSocket::path).orElse(null));
        return json.choose(
                status, "ramet %s runs as process %d for %s".formatted(status.version(), status.pid(), status.home()));
    }
}
