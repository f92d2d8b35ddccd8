package dev.ramet.benchmark.internal;

import dev.ramet.api.RametException;
import dev.ramet.support.HostTool;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Docker's own client on Ramet's socket, beside Ramet's client and what Docker's costs by itself. */
record DockerBench(Rig rig, int runs) {
    static final String SUBJECT = "docker run --rm, repeated a second apart";
    private static final HostTool DOCKER = new HostTool("docker", "docker.io");

    List<Report> measure() {
        rig.require(DOCKER);
        Path socket = rig.services
                .dockerSocket()
                .orElseThrow(() -> new RametException("no bundle serves Docker's API"))
                .path();
        Map<String, String> variables = Map.of("DOCKER_HOST", "unix://" + socket, "DOCKER_CONTEXT", "");
        rig.say("Timing " + runs + " runs each by Docker's client and by Ramet's");
        Samples docker = new Samples();
        Samples own = new Samples();
        Samples version = new Samples();
        // The first two make the automatic pool.
        for (int count = -2; count < runs; count++) {
            timeAfterRest(count < 0 ? new Samples() : own, () -> rig.ramet("run", "--rm", "builtin/busybox", "true"));
            timeAfterRest(
                    count < 0 ? new Samples() : docker,
                    () -> rig.run(variables, DOCKER, "run", "--rm", "builtin/busybox", "true"));
            timeAfterRest(count < 0 ? new Samples() : version, () -> rig.run(variables, DOCKER, "version"));
        }
        Samples allowed = new Samples();
        allowed.add(1.3 * own.median() + version.median());
        String against = String.format(
                Locale.ROOT, "1.3 x %.0f of ramet run + %.0f of docker version", own.median(), version.median());
        return List.of(Report.timed(SUBJECT, docker, against, allowed).atMost(1.0));
    }

    private static void timeAfterRest(Samples samples, Runnable run) {
        Rig.rest(Duration.ofSeconds(1));
        samples.time(run);
    }
}
