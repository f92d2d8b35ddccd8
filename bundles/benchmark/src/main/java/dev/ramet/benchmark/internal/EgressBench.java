package dev.ramet.benchmark.internal;

import dev.ramet.api.Architecture;
import dev.ramet.api.RametException;
import dev.ramet.api.image.Image;
import dev.ramet.api.image.PullPolicy;
import java.io.IOException;
import java.util.List;

/** What a rule with a name and a secret cost. The server and the daemon are in a network namespace that touches no other. */
record EgressBench(Rig rig, String hypervisor, String image, int runs) {
    static final String SUBJECT = "rules with a name, and secrets";

    /** In milliseconds. */
    private record Turns(List<Double> ours, List<Double> baseline) {
        Report timed(String subject, String against) {
            return Report.timed(subject, samples(ours), against, samples(baseline));
        }

        Report throughput(String subject, int mebibytes) {
            return Report.ratio(
                            subject,
                            mebibytes * 1000 / samples(ours).median(),
                            "MiB/s",
                            "by an address rule",
                            mebibytes * 1000 / samples(baseline).median())
                    .atLeast(0.9);
        }

        private static Samples samples(List<Double> times) {
            Samples samples = new Samples();
            times.forEach(samples::add);
            return samples;
        }
    }

    private record Results(int mebibytes, Turns tls, Turns http, Turns clones, Turns quick, Turns slow) {}

    List<Report> measure() {
        rig.say("Timing " + SUBJECT);
        try (ScratchHome scratch = new ScratchHome(rig)) {
            String archive = scratch.folder + "/image.tar";
            Image stored =
                    rig.services.images().resolve(image, PullPolicy.MISSING, Architecture.HOST, rig.quietCaller());
            rig.ramet("save", "-o", archive, stored.id());
            Results results = ScratchHome.result(
                    rig.pythonUnder(
                            List.of("unshare", "--net", "--mount"),
                            "egress.py",
                            scratch.variables(),
                            "measure",
                            "" + rig.clientPath(),
                            hypervisor,
                            "docker-archive:" + archive,
                            "" + runs),
                    Results.class);
            return List.of(
                    results.tls().throughput("a download over TLS, by a name rule", results.mebibytes()),
                    results.http().throughput("... over plain HTTP", results.mebibytes()),
                    results.clones().timed("a clone with a secret", "with none").atMost(1.1),
                    results.quick()
                            .timed("a request with a secret, on an open connection", "with none")
                            .atMost(1.2),
                    results.slow()
                            .timed("... to a server that takes 20 ms", "with none")
                            .atMost(1.2));
        } catch (IOException e) {
            throw RametException.cannot("measure in a scratch home", e);
        }
    }
}
