package dev.ramet.core.internal.confinement;

import dev.ramet.api.RametException;
import dev.ramet.support.ProcFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What the kernel says about the daemon. */
final class OwnProcess {
    private OwnProcess() {}

    /** Root of a user namespace is an ordinary user to the host. */
    static boolean isHostRoot() {
        return field("status", "Uid:").split("\\s+")[1].equals("0")
                && List.of(field("uid_map", "0 ").split("\\s+")).getFirst().equals("0");
    }

    /** Its place in the unified hierarchy, such as {@code /user.slice/session-1.scope}. */
    static String cgroup() {
        return field("cgroup", "0::");
    }

    static boolean mayRunOn(int processor) {
        return Stream.of(allowedProcessors().split(","))
                .map(range -> List.of(range.split("-")))
                .anyMatch(ends -> Integer.parseInt(ends.getFirst()) <= processor
                        && processor <= Integer.parseInt(ends.getLast()));
    }

    static String allowedProcessors() {
        return field("status", "Cpus_allowed_list:");
    }

    private static String field(String file, String label) {
        try {
            return ProcFiles.field(Path.of("/proc/self", file), label).orElse("");
        } catch (IOException e) {
            throw RametException.cannot("examine the daemon's process", e);
        }
    }
}
