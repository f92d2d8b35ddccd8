package dev.ramet.benchmark.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.support.HostTool;
import dev.ramet.support.Undo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What work costs in a clone on each engine, beside a container of Podman's. The targets are a sandbox's. */
record WorkBench(Rig rig, String image, int runs) {
    static final String SUBJECT = "pgbench -c 2 in a clone";

    private static final String PYTHON = "a processor-bound Python job in a clone";
    private static final String JOB =
            "import time; t = time.monotonic(); sum(i * i % 7 for i in range(10**7)); print(time.monotonic() - t)";
    private static final HostTool PGBENCH = new HostTool("pgbench", "postgresql");
    private static final Pattern RATE = Pattern.compile("tps = ([0-9.]+)");
    private static final int ROUNDS = 3;
    private static final int WEIGHED = 8;

    List<Report> measure() {
        rig.require(PGBENCH);
        List<Report> reports = new ArrayList<>();
        Map<SnapshotInfo, Double> weights = new LinkedHashMap<>();
        try (PodmanPostgres theirs = new PodmanPostgres(rig, image)) {
            Samples starts = theirs.timeStarts(runs);
            reports.add(
                    Report.timed("psql alone, to a server that runs", theirs.timeQueries(runs), "podman start", starts)
                            .on("Podman"));
            reports.addAll(rig.onEachHypervisor(SUBJECT, hypervisor -> {
                SnapshotInfo snapshot = prepare(hypervisor);
                List<Report> own = new ArrayList<>(timeStarts(snapshot, starts));
                own.addAll(timeWork(snapshot, theirs));
                weights.put(snapshot, weigh(snapshot));
                return own.stream().map(report -> labelled(report, snapshot)).toList();
            }));
        }
        Optional<Double> emulated = weights.entrySet().stream()
                .filter(weight -> weight.getKey().accelerator() == Accelerator.EMULATED)
                .map(Map.Entry::getValue)
                .findFirst();
        String subject = "memory of an idle PostgreSQL clone, of " + WEIGHED;
        weights.forEach((snapshot, mib) -> reports.add(labelled(
                emulated.map(baseline -> Report.ratio(subject, mib, "MiB", "an emulated one", baseline)
                                .atMost(1))
                        .orElse(Report.amount(subject, mib, "MiB")),
                snapshot)));
        return reports;
    }

    private Report labelled(Report report, SnapshotInfo snapshot) {
        return (snapshot.accelerator() == Accelerator.NATIVE ? report : report.withoutTarget())
                .on(rig.engineOf(snapshot.name()));
    }

    private SnapshotInfo prepare(String hypervisor) {
        rig.say("Preparing PostgreSQL on " + hypervisor);
        String name = rig.name("work-" + hypervisor);
        new PostgresBench(rig, image, runs).startSource(name, "--hypervisor", hypervisor);
        rig.turnIntoSnapshot(name);
        return rig.services.snapshots().get(name);
    }

    private List<Report> timeStarts(SnapshotInfo snapshot, Samples podman) {
        PostgresBench bench = new PostgresBench(rig, image, runs);
        return List.of(
                Report.timed(
                                PostgresBench.SUBJECT + ", no pool",
                                bench.timeClones(snapshot.name()),
                                "podman start",
                                podman)
                        .atMost(1),
                Report.timed(PostgresBench.POOLED, bench.timePooled(snapshot.name()), "podman start", podman)
                        .atMost(0.2));
    }

    /** The two sides take turns, so that a change in the host's load falls on both. */
    private List<Report> timeWork(SnapshotInfo snapshot, PodmanPostgres theirs) {
        String clone = rig.ramet("clone", snapshot.name(), "--name", snapshot.name());
        rig.services.pools().prune();
        int port = rig.services.vms().get(clone).info().ports().getFirst().hostPort();
        theirs.start(PostgresBench.QUERY);
        try (Undo afterwards = new Undo()) {
            afterwards.add(() -> theirs.podman.run("stop", theirs.name));
            afterwards.add(() -> rig.remove(clone));
            List.of(port, theirs.port()).forEach(each -> pgbench(each, "-i", "-q", "-s", "2"));
            Report transactions = inTurns(SUBJECT, "a second", () -> rate(port), () -> rate(theirs.port()))
                    .atLeast(0.15);
            List<Report> python = rig.orSkip(
                    PYTHON,
                    () -> List.of(inTurns(
                                    PYTHON,
                                    "jobs a minute",
                                    () -> 60 / Double.parseDouble(rig.ramet("exec", clone, "python3", "-c", JOB)),
                                    () -> 60
                                            / Double.parseDouble(
                                                    theirs.podman.run("exec", theirs.name, "python3", "-c", JOB)))
                            .atLeast(0.9)));
            return Stream.concat(Stream.of(transactions), python.stream()).toList();
        }
    }

    private static Report inTurns(String subject, String unit, DoubleSupplier ours, DoubleSupplier theirs) {
        Samples ramet = new Samples();
        Samples podman = new Samples();
        for (int round = 0; round < ROUNDS; round++) {
            ramet.add(ours.getAsDouble());
            podman.add(theirs.getAsDouble());
        }
        return Report.ratio(subject, ramet.median(), unit, "Podman", podman.median());
    }

    private double rate(int port) {
        Matcher rate = RATE.matcher(pgbench(port, "-c", "2", "-T", "5"));
        if (!rate.find()) {
            throw new RametException("pgbench reported no rate");
        }
        return Double.parseDouble(rate.group(1));
    }

    private String pgbench(int port, String... options) {
        return rig.run(
                PGBENCH,
                Stream.concat(Stream.of(options), Stream.of(PostgresBench.connection(PublishedPort.LOOPBACK, port)))
                        .toArray(String[]::new));
    }

    /** Each has answered a query. */
    private double weigh(SnapshotInfo snapshot) {
        rig.ramet("clone", snapshot.name(), "-n", "" + WEIGHED, "--name", rig.name("idle"));
        rig.services.pools().prune();
        rig.vms()
                .forEach(vm -> PostgresBench.requireRow(PostgresBench.query(
                        rig, PublishedPort.LOOPBACK, vm.ports().getFirst().hostPort(), PostgresBench.QUERY)));
        Rig.rest(Duration.ofSeconds(10));
        return rig.vms().stream().mapToDouble(Memory::ofVm).sum() / WEIGHED;
    }
}
