package dev.ramet.core.internal.confinement;

import dev.ramet.support.ProcFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A memory limit that the daemon runs under, as in a container or a CI job. The kernel kills a VM there while the host
 * still has memory to spare.
 *
 * @param availableMib what is unused, or is page cache that the kernel can take back
 */
public record CgroupMemory(Path cgroup, long limitMib, long availableMib) {
    /** Those of the daemon's cgroup and its ancestors. None without cgroup v2. */
    public static List<CgroupMemory> ofDaemon() throws IOException {
        return above(Path.of("/sys/fs/cgroup"), OwnProcess.cgroup());
    }

    static List<CgroupMemory> above(Path root, String member) throws IOException {
        List<CgroupMemory> limits = new ArrayList<>();
        for (Path cgroup = Path.of(root + member).normalize();
                cgroup != null && cgroup.startsWith(root);
                cgroup = cgroup.getParent()) {
            Path file = cgroup.resolve("memory.max");
            String limit = Files.exists(file) ? Files.readString(file).strip() : "max";
            if (!limit.equals("max")) {
                long bytes = Long.parseLong(limit);
                limits.add(new CgroupMemory(cgroup, bytes >> 20, Math.max(0, bytes - pinnedBytes(cgroup)) >> 20));
            }
        }
        return limits;
    }

    private static long pinnedBytes(Path cgroup) throws IOException {
        Path statistics = cgroup.resolve("memory.stat");
        return ProcFiles.number(cgroup.resolve("memory.current"), "")
                - ProcFiles.number(statistics, "active_file ")
                - ProcFiles.number(statistics, "inactive_file ")
                - ProcFiles.number(statistics, "slab_reclaimable ");
    }
}
