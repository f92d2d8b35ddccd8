package dev.ramet.support.service;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the bearer of a token may do.
 *
 * @param templates the images and snapshots from which it may make VMs, beside its own snapshots
 * @param memoryMib of all its VMs together
 * @param diskBytes of all its VMs and snapshots together
 * @param timeToLive the longest that it may give a VM
 * @param rate requests a second
 * @param mounts the host's folders, of which it may mount any part
 */
public record TokenSpec(
        String name,
        List<String> templates,
        int vms,
        int memoryMib,
        long diskBytes,
        Duration timeToLive,
        int rate,
        Reach reach,
        List<String> mounts,
        boolean emulation,
        @Nullable Instant expires) {
    public TokenSpec {
        templates = List.copyOf(templates);
        mounts = List.copyOf(mounts);
    }

    /** Where its VMs may connect. */
    public enum Reach {
        NONE,
        /** Anywhere but private addresses. */
        PUBLIC,
        ANY
    }
}
