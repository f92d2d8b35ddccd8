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
 * @param pauseMs for how long its source stood still, if that is known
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
        @Nullable Double pauseMs,
        Map<String, String> digests) {
    /** What it holds. */
    public enum Kind {
        FULL,
        /** As complete as a full one, but made from its parent's memory and the pages that had changed. */
        DIFF,
        /** No memory: its clones boot. */
        DISK_ONLY
    }

    /** Who asked for it. A system snapshot is an entry of the start cache, or is made by {@code fork} and goes with its last clone. */
    public enum Origin {
        USER,
        SYSTEM
    }
}
