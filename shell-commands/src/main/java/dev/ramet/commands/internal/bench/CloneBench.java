package dev.ramet.commands.internal.bench;

import dev.ramet.api.RametException;
import java.time.Duration;
import java.util.List;

/** Clones of an idle BusyBox VM. */
record CloneBench(Rig rig, String snapshot, int runs) {
    private static final int IDLE_CLONES = 8;

    /** A clone that "works" with no memory would mean that the timings below prove nothing. */
    void proveRuler() {
        rig.say("Proving the ruler: a snapshot with corrupt memory must not restore");
        String corrupt = rig.name("corrupt");
        rig.services.baselines().copyWithCorruptMemory(snapshot, corrupt);
        requireFailure("the bare restore", () -> rig.services.baselines().bareRestore(corrupt));
        requireFailure("ramet clone", () -> rig.ramet("clone", corrupt, "--name", corrupt));
    }

    /** The two sides take turns, so that a change in the host's load falls on both. */
    Report time() {
        rig.say("Timing " + runs + " clones and bare restores");
        Samples clones = new Samples();
        Samples bare = new Samples();
        String name = rig.name("clone");
        for (int run = 0; run < runs; run++) {
            bare.add(rig.services.baselines().bareRestore(snapshot));
            Rig.rest(Duration.ofMillis(200));
            clones.time(() -> rig.ramet("clone", snapshot, "--name", name));
            rig.remove(name);
            Rig.rest(Duration.ofMillis(200));
        }
        return Report.atMost("ramet clone", clones.median(), "bare VMM: spawn, load, first echo", bare.median(), 2);
    }

    Report memory() {
        rig.say("Weighing " + IDLE_CLONES + " idle clones");
        List<String> names = rig.ramet("clone", snapshot, "-n", "" + IDLE_CLONES, "--name", rig.name("idle"))
                .lines()
                .toList();
        Rig.rest(Duration.ofSeconds(10));
        double mean = names.stream()
                .mapToDouble(name -> Memory.ofVm(rig.services.vms().get(name).info()))
                .average()
                .orElseThrow();
        return Report.memory("PSS of an idle clone, with helpers", mean, 40);
    }

    private static void requireFailure(String probe, Runnable attempt) {
        try {
            attempt.run();
        } catch (RametException expected) {
            return;
        }
        throw new RametException("the ruler is broken: " + probe + " succeeded on a snapshot with corrupt memory");
    }
}
