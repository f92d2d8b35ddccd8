package dev.ramet.commands.internal.platform;

import dev.ramet.api.RametException;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Rendering;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.service.Benchmark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Measure speed and memory beside baselines from the same run.",
        footer = {
            "  ramet bench --postgres oci:./postgres --plot latency.svg --output rows.json",
            "  ramet bench --only clone,run"
        })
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
                    "Some of the usual parts: work, cost, clone, disk, snapshot, images, shop, run, exec, volumes, start; or of the others: pytest, docker, network, scale, size, profiles, postgres, diff, encrypted, lab, sim, exact, api, load, egress, kubernetes, junit.")
    private List<Benchmark.Part> only = new ArrayList<>();

    @Option(
            names = "--postgres",
            paramLabel = "IMAGE",
            description = "A PostgreSQL image; without one its rows, and the page server's, are skipped.")
    private @Nullable String postgres;

    @Option(
            names = "--shop",
            paramLabel = "FILE",
            description = "The Compose file of examples/shop, or one like it. An override file beside it is read too.")
    private @Nullable String shop;

    @Option(names = "--output", paramLabel = "FILE", description = "Also write the rows to this file, as JSON.")
    private @Nullable String output;

    @Option(names = "--lab", paramLabel = "FILE", description = "The Compose file of examples/lab, or one like it.")
    private @Nullable String lab;

    @Option(names = "--sim", paramLabel = "FILE", description = "A simulation's file, such as that of examples/ledger.")
    private @Nullable String sim;

    @Option(
            names = "--registry",
            paramLabel = "REF",
            description = "For the part kubernetes: a repository that pods can use.")
    private @Nullable String registry;

    @Option(names = "--image", paramLabel = "REF", description = "For the part kubernetes: Ramet's image.")
    private @Nullable String image;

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
                parts(),
                runs,
                postgres,
                path.apply(shop),
                path.apply(lab),
                path.apply(sim),
                registry == null || image == null ? null : new Benchmark.Cluster(registry, image),
                path.apply(plot));
        List<Listing.Column<Benchmark.Row>> columns = IntStream.range(0, Benchmark.Row.TITLES.size())
                .mapToObj(index -> new Listing.Column<Benchmark.Row>(
                        Benchmark.Row.TITLES.get(index), row -> row.cells().get(index)))
                .toList();
        // Minutes of measuring should not be lost to a mistyped path.
        Optional<Path> rowsFile = Optional.ofNullable(path.apply(output));
        Stream.concat(rowsFile.stream(), Stream.ofNullable(request.plot())).forEach(Bench::requireWritable);
        List<Benchmark.Row> rows = invocation.services().loadBenchmark().run(request, invocation.caller());
        try {
            if (rowsFile.isPresent()) {
                Files.writeString(rowsFile.get(), Rendering.json(rows));
            }
        } catch (IOException e) {
            throw RametException.cannot("write the rows", e);
        }
        return json.apply(Listing.table(rows, columns));
    }

    /** Naming a lab or a simulation asks for its part. */
    private Set<Benchmark.Part> parts() {
        if (!only.isEmpty()) {
            return EnumSet.copyOf(only);
        }
        Set<Benchmark.Part> parts = Benchmark.Part.usual();
        Optional.ofNullable(lab).ifPresent(_ -> parts.add(Benchmark.Part.LAB));
        Optional.ofNullable(sim).ifPresent(_ -> parts.add(Benchmark.Part.SIM));
        return parts;
    }

    private static void requireWritable(Path file) {
        Path folder = file.getParent();
        if (Files.isDirectory(file)
                || folder == null
                || !Files.isDirectory(folder)
                || !Files.isWritable(Files.exists(file) ? file : folder)) {
            throw RametException.invalid("cannot write " + file + "; name a file in a folder that you may write to");
        }
    }
}
