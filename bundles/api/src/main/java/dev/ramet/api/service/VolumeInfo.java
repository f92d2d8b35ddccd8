package dev.ramet.api.service;

import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * A volume at one moment.
 *
 * @param modified when a VM last wrote to it
 * @param diskBytes what it takes on the host
 * @param anonymous whether Ramet made and named it for a VM
 * @param shared whether it is a folder that several VMs can write, and no disk
 * @param vms the names of those that mount it, running or not; clones have copies
 */
public record VolumeInfo(
        String name,
        Instant created,
        Instant modified,
        long sizeBytes,
        long diskBytes,
        boolean anonymous,
        boolean shared,
        Map<String, String> labels,
        List<String> vms) {
    public VolumeInfo {
        labels = Map.copyOf(labels);
        vms = List.copyOf(vms);
    }
}
