package dev.ramet.commands.internal.bench;

import dev.ramet.api.RametException;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Everyday commands beside Podman's, each on one running BusyBox. */
record PodmanBench(Rig rig, String vm, int runs) {
    private static final HostTool PODMAN = new HostTool("podman", "podman");
    private static final HostTool BUSYBOX = new HostTool("busybox", "busybox-static");
    private static final String EXEC = "ramet exec VM true";
    private static final String LS = "ramet ls";

    List<Report> measure() {
        rig.say("Timing exec and ls beside Podman");
        try (Undo cleanUp = new Undo()) {
            try {
                startContainer(cleanUp);
            } catch (RametException | IOException e) {
                String why = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
                return List.of(Report.skipped(EXEC, why), Report.skipped(LS, why));
            }
            return List.of(
                    compare(EXEC, List.of("exec", vm, "true"), "podman exec", List.of("exec", vm, "/bin/true"), 0.4),
                    compare(LS, List.of("ls"), "podman ps", List.of("ps"), 0.5));
        }
    }

    private void startContainer(Undo cleanUp) throws IOException {
        Path root = Files.createTempDirectory("ramet-bench");
        cleanUp.add(() -> Folders.delete(root));
        Path bin = Files.createDirectory(root.resolve("bin"));
        Files.createLink(bin.resolve("true"), Files.copy(BUSYBOX.path(), bin.resolve("sleep")));
        PODMAN.availability().require();
        cleanUp.add(() -> rig.run(PODMAN, "rm", "--force", "--time", "0", "--ignore", vm));
        rig.run(
                PODMAN,
                "run",
                "--detach",
                "--name",
                vm,
                "--network",
                "none",
                "--rootfs",
                root.toString(),
                "/bin/sleep",
                "3600");
    }

    private Report compare(String subject, List<String> ours, String against, List<String> theirs, double limit) {
        Samples ramet = new Samples();
        Samples podman = new Samples();
        rig.ramet(ours.toArray(String[]::new));
        rig.run(PODMAN, theirs.toArray(String[]::new));
        for (int run = 0; run < runs; run++) {
            ramet.time(() -> rig.ramet(ours.toArray(String[]::new)));
            podman.time(() -> rig.run(PODMAN, theirs.toArray(String[]::new)));
        }
        return Report.atMost(subject, ramet.median(), against, podman.median(), limit);
    }
}
