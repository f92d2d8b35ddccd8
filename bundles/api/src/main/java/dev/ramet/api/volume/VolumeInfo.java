package dev.ramet.api.volume;

import java.time.Instant;
import java.util.List;

/**
 * A named volume at one moment.
 *
 * @param diskBytes what it takes on the host
 * @param vms the names of those that mount it, running or not; clones have copies
 */
public record VolumeInfo(String name, Instant created, long sizeBytes, long diskBytes, List<String> vms) {
    public VolumeInfo {
        vms = List.copyOf(vms);
    }
}
