package dev.ramet.commands.internal.bench;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.commands.internal.Invocation;
import dev.ramet.commands.internal.JsonOption;
import dev.ramet.commands.internal.Listing;
import dev.ramet.commands.internal.Rendering;
import dev.ramet.commands.internal.Verb;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "Measure speed and memory beside baselines from the same run.",
        footer = "  ramet bench --postgres oci:./postgres")
public final class Bench implements Verb {
    @Option(names = "--runs", paramLabel = "N", description = "Samples for each median (default: 20).")
    private int runs = 20;

    @Option(
            names = "--postgres",
            paramLabel = "IMAGE",
            description = "A PostgreSQL image; without one its rows, and the page server's, are skipped.")
    private @Nullable String postgres;

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Listing<Report> call(Invocation invocation) {
        if (runs < 1) {
            throw new RametException("--runs must be at least 1");
        }
        List<Report> reports = new ArrayList<>();
        String engine;
        try (Rig rig = new Rig(invocation)) {
            String source = rig.name("busybox");
            rig.say("Booting builtin/busybox");
            rig.ramet("run", "-d", "--no-cache", "--name", source, "builtin/busybox", "sleep", "86400");
            VmInfo info = rig.services.vms().get(source).info();
            engine = info.hypervisor() + ", " + Rendering.word(info.accelerator());
            rig.ramet("snapshot", "create", source, "--tag", source);

            CloneBench clones = new CloneBench(rig, source, runs);
            clones.proveRuler();
            reports.add(clones.time());
            reports.addAll(new PodmanBench(rig, source, runs).measure());
            rig.remove(source);
            reports.add(clones.memory());
            rig.removeVms();
            reports.add(new CacheBench(rig, runs).measure());
            reports.addAll(
                    postgres == null
                            ? List.of(Report.skipped(PostgresBench.SUBJECT, "no --postgres IMAGE"))
                            : new PostgresBench(rig, postgres, runs).measure());
            reports.addAll(new DiffBench(rig).measure());
        }
        invocation.progress().notice("Letting the daemon go idle");
        Rig.rest(Duration.ofSeconds(15));
        reports.add(Report.memory("idle daemon, resident, after all this", Memory.residentInDaemon(), 120));
        return json.apply(
                Listing.table(reports.stream().map(report -> report.on(engine)).toList(), Report.columns()));
    }
}
