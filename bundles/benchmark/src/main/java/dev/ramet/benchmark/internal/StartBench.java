package dev.ramet.benchmark.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.support.HostTool;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Path;

/** The first command of a home whose daemon is not running, beside a Felix with nothing of Ramet's. */
record StartBench(Rig rig, int runs) {
    private static final String SUBJECT = "ramet ls, with no daemon running";
    private static final String FELIX = "bare Felix, Gogo and DS";

    Report measure() {
        rig.say("Timing " + runs + " starts of a daemon, and of a bare Felix");
        Path installation = requireNonNull(rig.services.home().libexec().getParent());
        HostTool java = new HostTool(
                Path.of(System.getProperty("java.home"), "bin/java").toString(), "a JDK");
        Samples ours = new Samples();
        Samples felix = new Samples();
        try (Undo afterwards = new Undo()) {
            Path scratch = Rig.newFolder(afterwards);
            Path home = scratch.resolve("home");
            afterwards.add(() -> rig.rametAt(home, "daemon", "stop"));
            for (int run = 0; run < runs; run++) {
                ours.time(() -> rig.rametAt(home, "ls"));
                rig.rametAt(home, "daemon", "stop");
                String storage = scratch.resolve("felix-" + run).toString();
                felix.time(() -> rig.run(
                        java,
                        "-cp",
                        installation + "/lib/*",
                        "dev.ramet.launcher.BareFelix",
                        installation + "/bundles",
                        storage));
            }
        } catch (IOException e) {
            throw RametException.cannot("make a scratch home", e);
        }
        rig.plot.add(SUBJECT, ours);
        rig.plot.addBaseline(FELIX, felix);
        return Report.timed(SUBJECT, ours, FELIX, felix).atMost(1.5);
    }
}
