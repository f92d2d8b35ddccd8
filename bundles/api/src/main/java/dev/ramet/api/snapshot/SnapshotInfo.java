package dev.ramet.api.snapshot;

import dev.ramet.api.hypervisor.Accelerator;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot.
 *
 * @param parent the snapshot that its source was a clone of
 * @param diskBytes the space that its memory, devices and disk take; the image is shared and not counted
 * @param digests by file name
 */
public record SnapshotInfo(
        String name,
        Kind kind,
        Origin origin,
        @Nullable String parent,
        String image,
        String hypervisor,
        Accelerator accelerator,
        int cpus,
        int memoryMib,
        Instant created,
        long diskBytes,
        Map<String, String> digests) {
    /** What it holds. */
    public enum Kind {
        FULL
    }

    /** Who asked for it. A system snapshot is made by {@code fork}, and goes with its last clone. */
    public enum Origin {
        USER,
        SYSTEM
    }
}
