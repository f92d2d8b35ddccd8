package dev.ramet.commands.internal.pool;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
        description = "End the automatic pools and waiting VMMs now, not once they are idle.",
        footer = "  ramet pool prune")
public final class PoolPrune implements Verb {
    @Override
    public @Nullable Object call(Invocation invocation) {
        invocation.services().pools().prune();
        return null;
    }
}
