package dev.ramet.commands.internal.bench;

import dev.ramet.api.RametException;
import dev.ramet.commands.internal.Invocation;
import dev.ramet.commands.internal.JsonOption;
import dev.ramet.commands.internal.Listing;
import dev.ramet.commands.internal.Verb;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Measure speed and memory beside baselines from the same run.",
        footer = {"  ramet bench --postgres oci:./postgres --plot latency.svg", "  ramet bench --only clone,run"})
public final class Bench implements Verb {
    /** A group of rows. */
    enum Part {
        CLONE,
        RUN,
        DOCKER,
        EXEC,
        NETWORK,
        VOLUMES,
        SCALE,
        START,
        PROFILES,
        POSTGRES,
        DIFF,
        LAB,
        SIM,
        JUNIT
    }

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
    private List<Part> only = new ArrayList<>();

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
    public Listing<Report> call(Invocation invocation) {
        if (runs < 1) {
            throw new RametException("--runs must be at least 1");
        }
        Optional<Path> plotFile = Optional.ofNullable(plot).map(invocation::resolve);
        plotFile.ifPresent(Plot::requireWritable);
        List<Report> reports = new ArrayList<>();
        try (Rig rig = new Rig(invocation)) {
            String source = rig.name("busybox");
            String engine = rig.snapshotBusybox(source);
            for (Part part : only.isEmpty() ? EnumSet.allOf(Part.class) : EnumSet.copyOf(only)) {
                measure(part, rig, source, invocation).forEach(report -> reports.add(report.on(engine)));
                rig.clear();
            }
            rig.say("Letting the daemon go idle");
            Rig.rest(Duration.ofSeconds(15));
            reports.add(Report.memory("idle daemon, resident, after all this", Memory.residentInDaemon(), 120)
                    .on(engine));
            plotFile.ifPresent(file -> rig.plot.write(file, engine));
        }
        return json.apply(Listing.table(reports, Report.columns()));
    }

    private List<Report> measure(Part part, Rig rig, String source, Invocation invocation) {
        return switch (part) {
            case CLONE -> CloneBench.onEveryHypervisor(rig, source, runs);
            case RUN -> new RunBench(rig, runs).measure();
            case DOCKER -> rig.orSkip(DockerBench.SUBJECT, new DockerBench(rig, runs)::measure);
            case EXEC -> new ExecBench(rig, source, runs).measure();
            case NETWORK -> new NetworkBench(rig, runs).measure();
            case VOLUMES -> rig.orSkip("volumes", () -> VolumeBench.measure(rig, source, runs));
            case SCALE -> new ScaleBench(rig, source, runs).measure();
            case START -> List.of(new StartBench(rig, runs).measure());
            case PROFILES -> new ProfileBench(rig).measure();
            case POSTGRES ->
                postgres == null
                        ? List.of(Report.skipped(PostgresBench.SUBJECT, "no --postgres IMAGE"))
                        : new PostgresBench(rig, postgres, runs).measure();
            case LAB ->
                lab == null
                        ? List.of(Report.skipped(LabBench.SUBJECT, "no --lab FILE"))
                        : new LabBench(rig, invocation.resolve(lab)).measure();
            case SIM ->
                sim == null
                        ? List.of(Report.skipped(SeedBench.SUBJECT, "no --sim FILE"))
                        : new SeedBench(rig, invocation.resolve(sim), runs).measure();
            case JUNIT ->
                postgres == null
                        ? List.of(Report.skipped(JunitBench.SUBJECT, "no --postgres IMAGE"))
                        : new JunitBench(rig, rig.anywhere(postgres), runs).measure();
            case DIFF -> new DiffBench(rig).measure();
        };
    }
}
