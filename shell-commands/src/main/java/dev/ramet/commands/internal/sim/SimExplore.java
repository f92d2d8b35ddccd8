package dev.ramet.commands.internal.sim;

import dev.ramet.api.service.SeedResult;
import dev.ramet.api.service.Simulations;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.syntax.Quantities;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description =
                "Search for a violation by branching exact runs from whatever is new. Exits with 1 if it finds one.",
        footer = "  ramet sim explore compose.yaml --for 10m")
public final class SimExplore implements Verb {
    @Option(names = "--for", paramLabel = "DURATION", description = "When to begin no more runs (default: 10m).")
    private String limit = "10m";

    @Option(
            names = {"-j", "--jobs"},
            paramLabel = "N",
            description = "How many run side by side (default: one for each processor).")
    private int jobs = Runtime.getRuntime().availableProcessors();

    @Option(names = "--seed", paramLabel = "N", description = "The first seed; each run takes the next (default: 1).")
    private long seed = 1;

    @Option(names = "--keep-going", description = "After a find, go on to look for violations of other properties.")
    private boolean keepGoing;

    @Option(names = "--out", paramLabel = "DIR", description = "Where the results go (default: sim-results).")
    private String out = "sim-results";

    @Option(names = "--snapshot", paramLabel = "TAG", description = "Use this exact snapshot, and prepare none.")
    private @Nullable String snapshot;

    @Mixin
    private JsonOption json = new JsonOption();

    @Parameters(paramLabel = "FILE", description = "A Compose file with an x-ramet-sim section, or a project's folder.")
    private String file = "";

    @Override
    public Listing<SeedResult> call(Invocation invocation) {
        List<SeedResult> finds = invocation
                .services()
                .simulations()
                .explore(
                        new Simulations.Search(
                                invocation.resolve(file),
                                seed,
                                snapshot,
                                jobs,
                                Quantities.duration(limit),
                                keepGoing,
                                invocation.resolve(out)),
                        invocation.caller());
        invocation
                .progress()
                .notice(finds.isEmpty() ? "Nothing was violated" : "The report is " + Path.of(out, "report.html"));
        Results.setStatus(finds, invocation);
        return json.apply(Results.table(finds, invocation));
    }
}
