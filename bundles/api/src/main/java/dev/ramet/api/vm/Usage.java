package dev.ramet.api.vm;

import java.time.Duration;

/**
 * What a VM's VMM takes of the host. Both are zero while it has none.
 *
 * @param cpuTime since its latest start
 * @param memoryBytes with pages that clones share divided among them
 */
public record Usage(Duration cpuTime, long memoryBytes) {
    public static final Usage NONE = new Usage(Duration.ZERO, 0);
}
