package dev.ramet.benchmark.internal;

import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.support.HostTool;
import dev.ramet.support.Undo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;

/** The processor time of all but the VMM, for a clone and its removal. Under KVM that is most of what a clone costs. */
record CostBench(Rig rig, BundleContext bundles, int runs) {
    static final String SUBJECT = "own CPU for a clone and its removal";

    private static final HostTool SHELL = new HostTool("sh", "dash");

    /** The host counts its time in hundredths of a second, and a clone takes about one. */
    private static final int CLONES_FOR_EACH_RUN = 10;

    List<Report> measure() {
        rig.say("Counting the processor time of clones around a stand-in VMM, and of Podman");
        StandInHypervisor standIn =
                new StandInHypervisor(rig.services.home().libexec().resolve("stand-in-vmm"));
        String name = rig.name("stand-in");
        try (Undo afterwards = new Undo();
                Podman podman = new Podman(rig)) {
            afterwards.add(bundles.registerService(
                    Hypervisor.class,
                    standIn,
                    FrameworkUtil.asDictionary(Map.of(Constants.SERVICE_RANKING, Integer.MIN_VALUE)))::unregister);
            rig.snapshotBusybox(name, "--hypervisor", standIn.name());
            afterwards.add(() -> rig.services.snapshots().remove(name, true));
            double ours = millisEach(
                    runs * CLONES_FOR_EACH_RUN,
                    "\"$1\" clone $2 --name $2; \"$1\" rm -f -t 0 $2",
                    Stream.of(rig.clientPath().toString(), name));
            List<Report> reports = new ArrayList<>();
            for (List<String> options : List.of(List.of("--rm"), List.of("--rm", "--network=none"))) {
                String baseline = "podman run " + String.join(" ", options) + " true";
                reports.addAll(rig.orSkip(SUBJECT, () -> {
                    double theirs =
                            millisEach(runs, "podman \"$@\"", Stream.of(podman.runBusyboxAsIs(options, "/bin/true")));
                    return List.of(Report.ratio(SUBJECT, ours, "ms", baseline, theirs)
                            .atMost(0.1)
                            .on("a stand-in VMM"));
                }));
            }
            return reports;
        }
    }

    /** The whole host's, so with what the kernel clears up afterwards. A first round of the same length is not counted. */
    private double millisEach(int count, String script, Stream<String> arguments) {
        String[] loop = Stream.concat(
                        Stream.of("-ec", "for _ in $(seq %d); do %s; done > /dev/null".formatted(count, script), "sh"),
                        arguments)
                .toArray(String[]::new);
        Duration used = Duration.ZERO;
        for (int round = 0; round < 2; round++) {
            Duration before = Processor.usedByHost();
            rig.run(SHELL, loop);
            Rig.rest(Duration.ofSeconds(1));
            used = Processor.usedByHost().minus(before);
        }
        return used.toMillis() / (double) count;
    }
}
