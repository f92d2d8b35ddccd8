package dev.ramet.benchmark.internal;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.util.List;

/** Many tenants at once, while the daemon is killed. That is the daemon of a scratch home, since this one runs the benchmark. */
record LoadBench(Rig rig, String hypervisor) {
    static final String SUBJECT = "50 clients make 2,000 sandboxes, with 10 kills";

    private record Counts(int made, int kills, int wrong, int left, double seconds) {}

    List<Report> measure() {
        rig.say("Letting " + SUBJECT);
        try (ScratchHome scratch = new ScratchHome(rig)) {
            Counts counts = ScratchHome.result(
                    rig.python(
                            "tenants.py", scratch.variables(), "" + rig.clientPath(), hypervisor, "50", "2000", "10"),
                    Counts.class);
            return List.of(
                    Report.amount(
                            "50 clients made %d sandboxes, with %d kills".formatted(counts.made(), counts.kills()),
                            counts.made() / counts.seconds(),
                            "a second"),
                    Report.limited(
                            "... times that one saw another's, or a twin of its own", counts.wrong(), "faults", 0),
                    Report.limited("... VMs, folders and processes left", counts.left(), "faults", 0));
        } catch (IOException e) {
            throw RametException.cannot("measure in a scratch home", e);
        }
    }
}
