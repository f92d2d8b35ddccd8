package dev.ramet.benchmark.internal;

import dev.ramet.api.RametException;
import dev.ramet.support.Undo;
import dev.ramet.support.service.Baselines;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Clones of an idle BusyBox VM, beside bare restores by the same VMM: of the smallest machine that can answer, and of the same snapshot. */
record CloneBench(Rig rig, String snapshot, String engine, int runs) {
    private static final int POOL = 4;

    private static final Duration PAUSE = Duration.ofMillis(200);
    private static final String BARE = "bare VMM, same snapshot";
    private static final String SMALLEST = "smallest bare VMM";

    /** What is made before the request. */
    private enum Ahead {
        NOTHING("clone, nothing made ahead"),
        VMM("clone, no pool"),
        POOL("clone, from a pool");

        final String subject;

        Ahead(String subject) {
            this.subject = subject;
        }
    }

    /** The time until the clone is usable, and until its first command has ended. */
    private record Timed(Samples started, Samples firstExec) {
        Timed() {
            this(new Samples(), new Samples());
        }
    }

    /** Of clones that were started back to back: the time for all, and the host's processor time for each. */
    private record Burst(double millis, double cpuMillisEach) {}

    static List<Report> onEveryHypervisor(Rig rig, String source, int runs) {
        List<Report> reports = new ArrayList<>(new CloneBench(rig, source, rig.engineOf(source), runs).measure());
        String measured = rig.services.snapshots().get(source).hypervisor();
        for (String hypervisor : rig.hypervisors()) {
            if (!hypervisor.equals(measured)) {
                String snapshot = rig.name(hypervisor);
                rig.orSkip(
                                "clone",
                                () -> new CloneBench(
                                                rig,
                                                snapshot,
                                                rig.snapshotBusybox(snapshot, "--hypervisor", hypervisor),
                                                runs)
                                        .measure())
                        .forEach(report -> reports.add(report.on(hypervisor)));
                rig.clear();
            }
        }
        return reports;
    }

    private List<Report> measure() {
        requireCorruptMemoryToFail();
        List<Report> reports = new ArrayList<>();
        try (Baselines.SmallestMachine smallest = rig.services.baselines().saveSmallest(snapshot)) {
            Burst smallestBurst = bareBurst(smallest::restore);
            Burst sameBurst = bareBurst(() -> rig.services.baselines().restoreBare(snapshot));
            for (Ahead ahead : Ahead.values()) {
                rig.say("Timing " + runs + " of each on " + engine + ": " + ahead.subject + ", and bare restores");
                rig.ramet("pool", "set", snapshot, "" + (ahead == Ahead.POOL ? POOL : 0));
                reports.addAll(time(ahead, smallest));
                if (ahead == Ahead.VMM) {
                    Burst ours = burst();
                    reports.addAll(compare(ours, SMALLEST, smallestBurst));
                    compare(ours, BARE, sameBurst).forEach(report -> reports.add(report.withoutTarget()));
                }
            }
        }
        rig.ramet("pool", "set", snapshot, "0");
        return reports.stream().map(report -> report.on(engine)).toList();
    }

    /** A clone that "works" with no memory would mean that the timings below prove nothing. */
    private void requireCorruptMemoryToFail() {
        rig.say("Checking the measurement: a snapshot with corrupt memory must not restore");
        String corrupt = snapshot + "-corrupt";
        rig.services.baselines().copyWithCorruptMemory(snapshot, corrupt);
        requireFailure(
                "the bare restore",
                () -> rig.services.baselines().restoreBare(corrupt).close());
        requireFailure("ramet clone", () -> rig.ramet("clone", corrupt, "--name", corrupt));
    }

    /** The two sides take turns, so that a change in the host's load falls on both. */
    private List<Report> time(Ahead ahead, Baselines.SmallestMachine smallest) {
        Timed clones = new Timed();
        Timed bare = new Timed();
        timeClone(new Timed());
        for (int run = 0; run < runs; run++) {
            settle(ahead);
            try (Baselines.BareVm vm = smallest.restore()) {
                bare.started().add(vm.untilFirstEcho());
            }
            Rig.rest(PAUSE);
            try (Baselines.BareVm vm = rig.services.baselines().restoreBare(snapshot)) {
                bare.firstExec().add(vm.untilFirstEcho().plus(vm.timeFirstExec()));
            }
            settle(ahead);
            timeClone(clones);
        }
        Report started =
                Report.timed(ahead.subject, clones.started(), SMALLEST + ": spawn, load, first echo", bare.started());
        rig.plot.add(ahead.subject + " (" + engine + ")", clones.started());
        if (ahead == Ahead.POOL) {
            rig.plot.addBaseline("bare restore (" + engine + ")", bare.started());
        }
        return List.of(
                switch (ahead) {
                    case NOTHING -> started;
                    case VMM -> started.atMost(1);
                    case POOL -> started.atMost(0.15);
                },
                Report.timed(ahead.subject + ": and its first exec", clones.firstExec(), BARE, bare.firstExec()));
    }

    private void timeClone(Timed timed) {
        String name = rig.name("clone");
        timed.firstExec().time(() -> {
            timed.started().time(() -> rig.ramet("clone", snapshot, "--name", name));
            rig.ramet("exec", name, "true");
        });
        rig.remove(name);
    }

    private void settle(Ahead ahead) {
        if (ahead == Ahead.NOTHING) {
            rig.services.pools().prune();
        }
        rig.awaitRefills();
        Rig.rest(PAUSE);
    }

    private Burst burst() {
        Burst burst = burstOf(number -> rig.ramet("clone", snapshot, "--name", rig.name("burst-" + number)));
        rig.removeVms();
        return burst;
    }

    private Burst bareBurst(Supplier<Baselines.BareVm> restore) {
        rig.services.pools().prune();
        try (Undo afterwards = new Undo()) {
            return burstOf(_ -> afterwards.add(restore.get()));
        }
    }

    /** The processor time runs on until all that was taken has been made again, and the guests have settled. */
    private Burst burstOf(IntConsumer start) {
        rig.awaitRefills();
        Rig.rest(Duration.ofSeconds(1));
        Duration before = Processor.usedByHost();
        Samples all = new Samples();
        all.time(() -> IntStream.range(0, runs).forEach(start));
        rig.awaitRefills();
        Rig.rest(Duration.ofSeconds(2));
        return new Burst(all.median(), Processor.usedByHost().minus(before).toMillis() / (double) runs);
    }

    private List<Report> compare(Burst ours, String against, Burst bare) {
        return List.of(
                Report.ratio(runs + " clones back to back", ours.millis(), "ms", against, bare.millis())
                        .atMost(1),
                Report.ratio(
                                "the same: CPU in all, for each",
                                ours.cpuMillisEach(),
                                "ms",
                                against,
                                bare.cpuMillisEach())
                        .atMost(1.15));
    }

    private static void requireFailure(String probe, Runnable attempt) {
        try {
            attempt.run();
        } catch (RametException expected) {
            return;
        }
        throw new RametException(
                "the measurement is broken: " + probe + " succeeded on a snapshot with corrupt memory");
    }
}
