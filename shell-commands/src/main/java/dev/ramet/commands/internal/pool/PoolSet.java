package dev.ramet.commands.internal.pool;

import dev.ramet.api.snapshot.PoolSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Values;
import dev.ramet.commands.internal.verb.Verb;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Keep clones of a snapshot warmed and paused; returns once they are.",
        footer = {
            "  ramet pool set warm 4 --warm-cmd 'psql -h 127.0.0.1 -U postgres -c \"select 1\"'",
            "  ramet pool set warm 0"
        })
public final class PoolSet implements Verb {
    @Option(
            names = "--warm-cmd",
            paramLabel = "CMD",
            description = "Run once in each, with its shell or as a JSON array (default: the health check).")
    private @Nullable String warmCommand;

    @Option(names = "--memory-mode", paramLabel = "MODE", description = "As for clone.")
    private String memoryMode = VmSpec.Backends.AUTO;

    @Parameters(index = "0", paramLabel = "TAG", description = "The snapshot.")
    private String tag = "";

    @Parameters(index = "1", paramLabel = "COUNT", description = "How many; 0 ends the pool.")
    private int count;

    @Override
    public @Nullable Object call(Invocation invocation) {
        invocation
                .services()
                .pools()
                .set(
                        tag,
                        new PoolSpec(count, memoryMode, warmCommand == null ? List.of() : Values.command(warmCommand)));
        return null;
    }
}
