package dev.ramet.benchmark.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.support.HostTool;
import dev.ramet.support.Resources;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A whole pytest run whose tests each need a fresh PostgreSQL, with migrations that take 5 s. */
record PytestBench(Rig rig, String image, int tests) {
    static final String SUBJECT = "pytest, with a fresh PostgreSQL for each test";

    private static final HostTool PYTEST = new HostTool("pytest", "python3-pytest");
    private static final String FILE = "test_fresh.py";

    List<Report> measure() {
        rig.require(PYTEST);
        rig.say("Timing " + tests + " tests with a container each, and with a clone each");
        try (Undo cleanUp = new Undo();
                Podman podman = new Podman(rig)) {
            Path folder = Rig.newFolder(cleanUp);
            Path file = Files.write(folder.resolve(FILE), Resources.read(PytestBench.class, FILE));
            double containers = seconds(file, "", podman.pull(rig.anywhere(image)), podman.container("pytest"));
            // Podman's copy was not timed either.
            rig.ramet("image", "pull", image);
            return rig.hypervisors().stream()
                    .flatMap(hypervisor -> rig
                            .orSkip(SUBJECT + " on " + hypervisor, () -> {
                                String name = rig.name("pytest-" + hypervisor);
                                Report report = Report.ratio(
                                        SUBJECT,
                                        seconds(file, hypervisor, image, name),
                                        "s",
                                        "a container for each",
                                        containers);
                                boolean isSandbox =
                                        rig.services.snapshots().get(name).accelerator() == Accelerator.NATIVE;
                                return List.of((isSandbox ? report.atMost(0.15) : report).on(rig.engineOf(name)));
                            })
                            .stream())
                    .toList();
        } catch (IOException e) {
            throw RametException.cannot("write the tests", e);
        }
    }

    private double seconds(Path file, String hypervisor, String reference, String name) {
        Samples whole = new Samples();
        Map<String, String> variables = Map.of(
                "RAMET",
                rig.clientPath().toString(),
                "HYPERVISOR",
                hypervisor,
                "IMAGE",
                reference,
                "NAME",
                name,
                "TESTS",
                "" + tests);
        whole.time(() -> rig.run(variables, PYTEST, "-q", "-x", "-p", "no:cacheprovider", file.toString()));
        return whole.median() / 1000;
    }
}
