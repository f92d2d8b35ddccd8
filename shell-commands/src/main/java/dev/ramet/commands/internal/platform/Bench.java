package dev.ramet.commands.internal.platform;

import dev.ramet.api.RametException;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.service.Benchmark;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Measure speed and memory beside baselines from the same run.",
        footer = {"  ramet bench --postgres oci:./postgres --plot latency.svg", "  ramet bench --only clone,run"})
public final class Bench implements Verb {
    @Option(
            names = "--runs",
            paramLabel = "N",
            description = "Samples for each median, and clones back to back (default: 20).")
    private int runs = 20;

    @Option(
            names = "--only",
            paramLabel = "PART",
            split = ",",
            description =
                    "Some of: clone, run, docker, exec, network, volumes, scale, start, profiles, postgres, diff, lab, sim, junit.")
    private List<Benchmark.Part> only = new ArrayList<>();

    @Option(
            names = "--postgres",
            paramLabel = "IMAGE",
            description = "A PostgreSQL image; without one its rows, and the page server's, are skipped.")
    private @Nullable String postgres;

    @Option(names = "--lab", paramLabel = "FILE", description = "The Compose file of examples/lab, or one like it.")
    private @Nullable String lab;

    @Option(names = "--sim", paramLabel = "FILE", description = "A simulation's file, such as that of examples/ledger.")
    private @Nullable String sim;

    @Option(names = "--plot", paramLabel = "FILE", description = "Draw every timed sample, as SVG.")
    private @Nullable String plot;

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Listing<Benchmark.Row> call(Invocation invocation) {
        if (runs < 1) {
            throw RametException.invalid("--runs must be at least 1");
        }
        Function<@Nullable String, @Nullable Path> path = file -> file == null ? null : invocation.resolve(file);
        Benchmark.Request request = new Benchmark.Request(
                only.isEmpty() ? EnumSet.allOf(Benchmark.Part.class) : EnumSet.copyOf(only),
                runs,
                postgres,
                path.apply(lab),
                path.apply(sim),
                path.apply(plot));
        List<Listing.Column<Benchmark.Row>> columns = IntStream.range(0, Benchmark.Row.TITLES.size())
                .mapToObj(index -> new Listing.Column<Benchmark.Row>(
                        Benchmark.Row.TITLES.get(index), row -> row.cells().get(index)))
                .toList();
        return json.apply(
                Listing.table(invocation.services().loadBenchmark().run(request, invocation.caller()), columns));
    }
}
