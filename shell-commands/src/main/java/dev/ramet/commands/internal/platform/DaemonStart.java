package dev.ramet.commands.internal.platform;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

/** The client has started the daemon by the time that any command runs. */
@Command(description = "Start the daemon, as any other command would.", footer = "  ramet daemon start")
public final class DaemonStart implements Verb {
    @Override
    public @Nullable Object call(Invocation invocation) {
        return null;
    }
}
