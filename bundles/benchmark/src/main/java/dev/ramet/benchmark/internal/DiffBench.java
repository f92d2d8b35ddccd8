package dev.ramet.benchmark.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.Snapshots;
import java.util.List;

/** Snapshots of a clone of 1 GiB, whose memory is filled, and which has written 16 MiB. */
record DiffBench(Rig rig) {
    private static final String SIZE = "diff of a 1 GiB clone that wrote 16 MiB: stored";
    private static final String PAUSE = "the same: pause";
    private static final int ROUNDS = 3;

    List<Report> measure() {
        if (!rig.services.baselines().hasReflinks()) {
            String why = "the home has no reflinks; see setup --store";
            return List.of(Report.skipped(SIZE, why), Report.skipped(PAUSE, why));
        }
        rig.say("Filling a guest of 1 GiB");
        String name = rig.name("filled");
        rig.ramet(
                "run",
                "-d",
                "--no-cache",
                "--name",
                name,
                "-m",
                "1g",
                "--privileged",
                "builtin/busybox",
                "sleep",
                "86400");
        rig.ramet(
                "exec",
                name,
                "sh",
                "-ec",
                "mount -o remount,size=100% /dev/shm; cd /dev/shm; head -c 1m /dev/urandom > part; cat $(yes part | head -800) > fill");
        rig.turnIntoSnapshot(name);

        Samples stored = new Samples();
        Samples diffs = new Samples();
        Samples wholes = new Samples();
        for (int round = 0; round < ROUNDS; round++) {
            rig.ramet("clone", name, "--name", name);
            rig.ramet("exec", name, "sh", "-ec", "head -c 16m /dev/urandom > /dev/shm/written");
            stored.add(take(name, SnapshotInfo.Kind.DIFF, diffs) / (double) (1 << 20));
            take(name, SnapshotInfo.Kind.FULL, wholes);
            rig.remove(name);
        }
        return List.of(
                Report.memory(SIZE, stored.median(), 64),
                Report.timed(PAUSE, diffs, "--full", wholes).atMost(0.25));
    }

    /** Returns the bytes that it shares with no older snapshot, by the file system's own account. */
    private long take(String vm, SnapshotInfo.Kind kind, Samples pauses) {
        Snapshots snapshots = rig.services.snapshots();
        String tag = rig.name("taken");
        pauses.add(requireNonNull(
                snapshots.create(rig.services.vms().get(vm), tag, kind).pauseMs()));
        long bytes = snapshots.listCountingSharedOnce().stream()
                .filter(snapshot -> snapshot.name().equals(tag))
                .mapToLong(SnapshotInfo::diskBytes)
                .sum();
        snapshots.remove(tag, false);
        return bytes;
    }
}
