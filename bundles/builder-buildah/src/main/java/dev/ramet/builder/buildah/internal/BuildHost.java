package dev.ramet.builder.buildah.internal;

import dev.ramet.api.Caller;
import dev.ramet.support.HostTool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What a build's commands need in order to run on this host, beyond Buildah's defaults. */
final class BuildHost {
    private static final HostTool RUNC = new HostTool("runc", "runc");

    private BuildHost() {}

    static List<String> options(Caller caller) throws IOException {
        List<String> options = new ArrayList<>();
        // crun, the usual choice, refuses a host that mounts both versions of cgroups.
        if (!caller.environment().containsKey("BUILDAH_RUNTIME")
                && !Files.exists(Path.of("/sys/fs/cgroup/cgroup.controllers"))) {
            RUNC.find().ifPresent(runc -> options.add("--runtime=" + runc));
        }
        // Buildah would raise these, which a container or an ordinary user may not. It also lowers its own to pid_max.
        long processes = Math.min(
                hardLimit("Max processes"),
                Long.parseLong(
                        Files.readAllLines(Path.of("/proc/sys/kernel/pid_max")).getFirst()));
        options.add("--ulimit=nproc=%1$d:%1$d".formatted(processes));
        options.add("--ulimit=nofile=%1$d:%1$d".formatted(hardLimit("Max open files")));
        return options;
    }

    private static long hardLimit(String name) throws IOException {
        return Files.readAllLines(Path.of("/proc/self/limits")).stream()
                .map(line -> line.split(" {2,}"))
                .filter(columns -> columns[0].equals(name) && !columns[2].equals("unlimited"))
                .map(columns -> Long.parseLong(columns[2]))
                .findFirst()
                .orElse(Long.MAX_VALUE);
    }
}
