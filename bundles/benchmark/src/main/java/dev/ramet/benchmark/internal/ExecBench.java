package dev.ramet.benchmark.internal;

import java.util.List;

/** Everyday commands beside Podman's, each on one running BusyBox. */
record ExecBench(Rig rig, String snapshot, int runs) {
    private static final String EXEC = "ramet exec VM true";

    List<Report> measure() {
        rig.say("Timing exec and ls beside Podman");
        return rig.orSkip(EXEC, () -> {
            try (Podman podman = new Podman(rig)) {
                String name = podman.container("exec");
                podman.run(podman.runBusybox(List.of("--detach", "--name", name), "/bin/sleep", "3600"));
                rig.ramet("clone", snapshot, "--name", name);
                rig.services.pools().prune();
                return List.of(
                        compare(
                                        EXEC,
                                        () -> rig.ramet("exec", name, "true"),
                                        "podman exec",
                                        () -> podman.run("exec", name, "/bin/true"))
                                .atMost(0.2),
                        compare("ramet ls", () -> rig.ramet("ls"), "podman ps", () -> podman.run("ps"))
                                .atMost(0.5));
            }
        });
    }

    private Report compare(String subject, Runnable ours, String against, Runnable theirs) {
        Samples ramet = new Samples();
        Samples podman = new Samples();
        ours.run();
        theirs.run();
        for (int run = 0; run < runs; run++) {
            ramet.time(ours);
            podman.time(theirs);
        }
        rig.plot.add(subject, ramet);
        rig.plot.addBaseline(against, podman);
        return Report.timed(subject, ramet, against, podman);
    }
}
