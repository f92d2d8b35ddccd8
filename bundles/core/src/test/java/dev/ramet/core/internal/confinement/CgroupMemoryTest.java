package dev.ramet.core.internal.confinement;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CgroupMemoryTest {
    @Test
    void findsEachLimitAboveTheDaemonAndCountsPageCacheAsAvailable(@TempDir Path root) throws IOException {
        Path job = cgroup(root.resolve("job"), Long.toString(1024L << 20), 1000);
        cgroup(job.resolve("step"), "max", 400);
        Path daemon = cgroup(job.resolve("step/daemon"), Long.toString(100L << 20), 500);
        cgroup(root.resolve("other"), "1", 400);

        assertEquals(
                List.of(new CgroupMemory(daemon, 100, 0), new CgroupMemory(job, 1024, 24 + 321)),
                CgroupMemory.above(root, "/job/step/daemon"));
        assertEquals(List.of(), CgroupMemory.above(root, "/"));
    }

    private static Path cgroup(Path folder, String limit, long usedMib) throws IOException {
        Files.createDirectory(folder);
        Files.writeString(folder.resolve("memory.max"), limit + "\n");
        Files.writeString(folder.resolve("memory.current"), (usedMib << 20) + "\n");
        Files.writeString(
                folder.resolve("memory.stat"),
                "file 1\ninactive_file %d\nactive_file %d\nslab_reclaimable %d\n"
                        .formatted(300 << 20, 20 << 20, 1 << 20));
        return folder;
    }
}
