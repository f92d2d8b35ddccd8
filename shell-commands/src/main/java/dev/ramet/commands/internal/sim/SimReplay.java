package dev.ramet.commands.internal.sim;

import dev.ramet.api.service.SeedResult;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Verb;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Run a seed's schedule again.", footer = "  ramet sim replay sim-results/seed-7/manifest.json")
public final class SimReplay implements Verb {
    @Option(
            names = {"-f", "--file"},
            paramLabel = "FILE",
            description = "Run it on this file's system, as to try a fix.")
    private @Nullable String file;

    @Mixin
    private JsonOption json = new JsonOption();

    @Parameters(paramLabel = "MANIFEST", description = "The manifest of the earlier run.")
    private String manifest = "";

    @Override
    public Listing<SeedResult> call(Invocation invocation) {
        List<SeedResult> results = List.of(invocation
                .services()
                .simulations()
                .replay(
                        invocation.resolve(manifest),
                        file == null ? null : invocation.resolve(file),
                        invocation.caller()));
        Results.setStatus(results, invocation);
        return json.apply(Results.table(results, invocation));
    }
}
