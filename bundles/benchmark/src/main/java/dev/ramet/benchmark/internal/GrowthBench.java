package dev.ramet.benchmark.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.Snapshots;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Costs that must not grow with a VM's size, on each engine: a clone's with the disk, and a snapshot's with the memory. */
record GrowthBench(Rig rig, int runs) {
    private static final String FILLED = "clone with 2 GiB on its disk and volume";
    private static final String LARGE = "snapshot of an idle 8 GiB guest";
    private static final String FILL =
            "head -c 1m /dev/urandom > /part; for at in / /volume; do cat $(yes /part | head -1024) > $at/fill; done";
    private static final int SNAPSHOTS = 5;
    private static final double KIBIBYTE = 1 << 10;
    private static final double MEBIBYTE = 1 << 20;

    private record Cost(String name, Samples millis, Samples bytes) {
        Cost(String name) {
            this(name, new Samples(), new Samples());
        }
    }

    List<Report> ofDisks() {
        return rig.onEachHypervisor(FILLED, hypervisor -> {
            rig.say("Filling a disk and a volume on " + hypervisor);
            Cost empty = snapshot("empty", hypervisor, "true");
            Cost filled = snapshot("filled", hypervisor, FILL);
            for (int run = 0; run < runs; run++) {
                clone(empty);
                clone(filled);
            }
            String engine = rig.engineOf(empty.name());
            Stream.of(empty, filled).forEach(cost -> rig.services.snapshots().remove(cost.name(), true));
            return List.of(
                    Report.timed(FILLED, filled.millis(), "an empty one", empty.millis())
                            .atMost(1.2)
                            .on(engine),
                    written(filled, empty, KIBIBYTE, "KiB", "an empty one")
                            .atMost(1.2)
                            .on(engine));
        });
    }

    List<Report> ofMemory() {
        return rig.onEachHypervisor(LARGE, hypervisor -> {
            rig.say("Taking snapshots of a small and a large guest on " + hypervisor);
            Cost small = idle("512m", hypervisor, "--memory=512m");
            Cost large = idle("8g", hypervisor, "--memory=8g");
            String engine = "";
            for (int run = 0; run < Math.min(runs, SNAPSHOTS); run++) {
                snapshotOnce(small);
                engine = snapshotOnce(large);
            }
            return List.of(
                    Report.timed(LARGE + ": pause", large.millis(), "512 MiB", small.millis())
                            .atMost(2)
                            .on(engine),
                    written(large, small, MEBIBYTE, "MiB", "512 MiB").atMost(2).on(engine));
        });
    }

    private static Report written(Cost ours, Cost baseline, double unitBytes, String unit, String against) {
        return Report.ratio(
                "the same: written",
                ours.bytes().median() / unitBytes,
                unit,
                against,
                baseline.bytes().median() / unitBytes);
    }

    private Cost snapshot(String part, String hypervisor, String script) {
        String name = idle(part, hypervisor, "--volume=/volume").name();
        rig.ramet("exec", name, "sh", "-ec", script);
        rig.turnIntoSnapshot(name);
        return new Cost(name);
    }

    /** With nothing made ahead, which would hide a copy. */
    private void clone(Cost cost) {
        rig.services.pools().prune();
        Rig.rest(Duration.ofMillis(200));
        long before = rig.bytesIn("");
        cost.millis().time(() -> rig.ramet("clone", cost.name(), "--name", cost.name()));
        rig.services.pools().prune();
        cost.bytes().add((double) (rig.bytesIn("") - before));
        rig.remove(cost.name());
    }

    private Cost idle(String part, String hypervisor, String option) {
        String name = rig.name(part);
        rig.ramet("run", "-d", "--name", name, "--hypervisor", hypervisor, option, "builtin/busybox", "sleep", "86400");
        return new Cost(name);
    }

    /** Returns the engine. */
    private String snapshotOnce(Cost cost) {
        Snapshots snapshots = rig.services.snapshots();
        Rig.rest(Duration.ofMillis(200));
        SnapshotInfo taken = snapshots.create(rig.services.vms().get(cost.name()), cost.name());
        cost.millis().add(requireNonNull(taken.pauseMs()));
        cost.bytes().add((double) taken.diskBytes());
        String engine = rig.engineOf(cost.name());
        snapshots.remove(cost.name(), true);
        return engine;
    }
}
