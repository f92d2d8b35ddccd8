package dev.ramet.benchmark.internal;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** A seed's fresh system beside a boot of the same file. */
record SeedBench(Rig rig, Path file, int runs) {
    static final String SUBJECT = "a seed's fresh system";
    private static final int BOOTS = 3;

    List<Report> measure() {
        rig.say("Timing " + BOOTS + " boots of the simulated system, and " + runs + " copies");

        String tag = rig.ramet("sim", "prepare", "--log-level=error", file.toString());
        String name = rig.name("seed");
        Samples boots = new Samples();
        Samples copies = new Samples();
        for (int run = 0; run < runs; run++) {
            if (run < BOOTS) {
                boots.time(() -> rig.ramet("up", "-f", file.toString(), "--name", name, "--no-cache", "--wait"));
                rig.clear();
            }
            Rig.rest(Duration.ofMillis(200));
            copies.time(() -> rig.ramet("group", "clone", tag, "--name", name, "--egress", "deny"));
            rig.clear();
        }
        return List.of(
                Report.timed(SUBJECT, copies, "booted until healthy", boots).atMost(0.1));
    }
}
