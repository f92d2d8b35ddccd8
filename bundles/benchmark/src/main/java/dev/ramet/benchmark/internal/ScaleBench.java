package dev.ramet.benchmark.internal;

import dev.ramet.api.RametException;
import dev.ramet.support.HostTool;
import dev.ramet.support.Undo;
import dev.ramet.support.service.Baselines;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Many BusyBox clones at once: how fast they come, and what they cost while idle. */
record ScaleBench(Rig rig, String snapshot, int runs) {
    private static final HostTool PASTA = new HostTool("pasta", "passt");
    private static final int FEW = 10;
    private static final int IDLE = 50;
    private static final int MANY = 100;
    private static final int ROUNDS = 3;
    private static final Duration SETTLING = Duration.ofSeconds(10);
    private static final Duration WATCHING = Duration.ofSeconds(20);

    List<Report> measure() {
        return Stream.<Supplier<List<Report>>>of(this::memory, this::oneAmongMany, this::manyAtOnce)
                .flatMap(part -> {
                    rig.clear();
                    return rig.orSkip("many clones", part).stream();
                })
                .toList();
    }

    private List<Report> manyAtOnce() {
        rig.say("Timing " + FEW + " clones at once, and " + MANY);
        Samples few = new Samples();
        Samples many = new Samples();
        for (int round = 0; round < Math.min(runs, ROUNDS); round++) {
            few.add(timeEach(FEW));
            many.add(timeEach(MANY));
        }
        return List.of(Report.timed("clone -n " + MANY + ", for each", many, "-n " + FEW, few)
                .atMost(1.25));
    }

    private Duration timeEach(int count) {
        Rig.rest(Duration.ofSeconds(2));
        long began = System.nanoTime();
        clone("all", count);
        Duration each = Duration.ofNanos((System.nanoTime() - began) / count);
        rig.clear();
        return each;
    }

    private List<Report> oneAmongMany() {
        rig.say("Timing one more clone beside " + FEW + " and beside " + MANY + ", and watching " + IDLE
                + " idle ones");
        clone("few", FEW);
        Samples few = oneMore();
        clone("idle", IDLE - FEW);
        Report idle = idleProcessorTime();
        clone("many", MANY - IDLE);
        return List.of(
                idle,
                Report.timed("one more clone beside " + MANY, oneMore(), "beside " + FEW, few)
                        .atMost(1.25));
    }

    private Samples oneMore() {
        Samples samples = new Samples();
        Rig.rest(Duration.ofSeconds(3));
        for (int run = 0; run < runs; run++) {
            samples.time(() -> clone("one", 1));
            rig.remove(rig.name("one"));
            rig.awaitRefills();
            Rig.rest(Duration.ofMillis(200));
        }
        return samples;
    }

    private Report idleProcessorTime() {
        rig.services.pools().prune();
        List<ProcessHandle> processes = Stream.concat(
                        Stream.of(ProcessHandle.current()), rig.vms().stream().flatMap(Memory::processesOf))
                .toList();
        Rig.rest(SETTLING);
        Duration before = Processor.usedBy(processes);
        Rig.rest(WATCHING);
        double percent = 100.0 * Processor.usedBy(processes).minus(before).toMillis() / WATCHING.toMillis();
        return Report.limited(
                "CPU of " + IDLE + " idle clones, their helpers and the daemon", percent, "% of a core", 10);
    }

    private List<Report> memory() {
        rig.say("Weighing " + FEW + " idle clones, and as many bare VMMs and pastas");
        Bare bare = weighBare();
        double daemon = Memory.residentInDaemon();
        clone("weighed", FEW);
        rig.services.pools().prune();
        Rig.rest(SETTLING);
        double clones = Memory.proportional(rig.vms().stream().flatMap(Memory::processesOf));
        double growth = Math.max(0, Memory.residentInDaemon() - daemon);
        return List.of(Report.ratio(
                        "PSS of an idle clone, with helpers and the daemon's growth",
                        (clones + growth) / FEW,
                        "MiB",
                        String.format(Locale.ROOT, "bare VMM, %.1f, and pasta", bare.vmm()),
                        bare.vmm() + bare.pasta())
                .atMost(1.15));
    }

    /** In MiB, for each. */
    private record Bare(double vmm, double pasta) {}

    private Bare weighBare() {
        try (Undo afterwards = new Undo()) {
            List<ProcessHandle> vmms = new ArrayList<>();
            List<ProcessHandle> pastas = new ArrayList<>();
            for (int count = 0; count < FEW; count++) {
                Baselines.BareVm vm = rig.services.baselines().restoreBare(snapshot);
                afterwards.add(vm);
                vmms.add(ProcessHandle.of(vm.pid()).orElseThrow());
                pastas.add(startPasta(afterwards));
            }
            Rig.rest(SETTLING);
            if (!pastas.stream().allMatch(Memory::isUnderSeccomp)) {
                throw new RametException("a bare pasta did not finish starting");
            }
            return new Bare(Memory.proportional(vmms.stream()) / FEW, Memory.proportional(pastas.stream()) / FEW);
        }
    }

    /** As it comes, around a namespace of its own that forwards nothing. */
    private static ProcessHandle startPasta(Undo afterwards) {
        try {
            // Started by root it would become nobody, who cannot make the namespace.
            Path self = Path.of("/proc/self");
            String ids = Files.getAttribute(self, "unix:uid") + ":" + Files.getAttribute(self, "unix:gid");
            Process pasta = PASTA.command(("--runas " + ids
                                    + " --foreground --quiet --ipv4-only --interface lo --address 10.0.3.2 --gateway 10.0.3.1"
                                    + " --mac-addr 52:55:0a:00:03:01 --ns-ifname uplink --no-map-gw"
                                    + " -t none -u none -T none -U none -- sleep 600")
                            .split(" "))
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            afterwards.add(() -> {
                pasta.descendants().forEach(ProcessHandle::destroyForcibly);
                pasta.destroyForcibly().waitFor();
            });
            return pasta.toHandle();
        } catch (IOException e) {
            throw RametException.cannot("start pasta", e);
        }
    }

    private void clone(String part, int count) {
        rig.ramet("clone", snapshot, "-n", "" + count, "--name", rig.name(part));
    }
}
