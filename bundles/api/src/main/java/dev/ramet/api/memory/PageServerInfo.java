package dev.ramet.api.memory;

import org.jspecify.annotations.Nullable;

/**
 * The page server of one snapshot. It counts from its own start, which a restart of the daemon repeats.
 *
 * @param pid of the {@code snapshot serve} that keeps it, if one does
 * @param mode the memory mode of its latest clone, or the one that it is kept warm for
 * @param faults those that a guest had to wait for
 * @param bytes all that it has put into clones
 */
public record PageServerInfo(
        String snapshot,
        @Nullable Long pid,
        String mode,
        int clones,
        long faults,
        long bytes,
        long workingSetBytes,
        double meanLatencyUs,
        double maxLatencyUs) {}
