package dev.ramet.commands.internal.sim;

import dev.ramet.api.service.SeedResult;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Verb;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Cut a failing schedule to the faults that matter, and an exact one to the operations too.",
        footer = "  ramet sim shrink sim-results/seed-7/manifest.json")
public final class SimShrink implements Verb {
    @Option(
            names = "--tries",
            paramLabel = "N",
            description =
                    "Runs of each smaller schedule before it counts as passing (default: 2). An exact run needs one.")
    private int tries = 2;

    @Mixin
    private JsonOption json = new JsonOption();

    @Parameters(paramLabel = "MANIFEST", description = "The manifest of a run that violated a property.")
    private String manifest = "";

    @Override
    public Listing<SeedResult> call(Invocation invocation) {
        SeedResult result =
                invocation.services().simulations().shrink(invocation.resolve(manifest), tries, invocation.caller());
        result.faults()
                .forEach(fault -> invocation
                        .progress()
                        .notice("It takes %s, at %d ms for %d ms"
                                .formatted(fault.label(), fault.startMs(), fault.lengthMs())));
        return json.apply(Results.table(List.of(result), invocation));
    }
}
