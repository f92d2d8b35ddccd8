package dev.ramet.api.vm;

import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a VM's health check has found lately.
 *
 * @param failingStreak how many failures in a row count against it
 * @param probes the latest five, oldest first
 */
public record HealthLog(int failingStreak, List<Probe> probes) {
    public static final HealthLog EMPTY = new HealthLog(0, List.of());
    private static final int KEPT = 5;

    /**
     * One run of the check.
     *
     * @param exitCode 0 if it passed, and -1 if it could not start or ran out of time
     * @param output the start of what it printed, as the guest sent it
     */
    public record Probe(Instant start, Instant end, int exitCode, String output) {
        public boolean passed() {
            return exitCode == 0;
        }
    }

    public HealthLog {
        probes = List.copyOf(probes.subList(Math.max(0, probes.size() - KEPT), probes.size()));
    }

    /** With one more probe. A pass ends the streak, and a failure lengthens it if it counts. */
    public HealthLog adding(Probe probe, boolean counts) {
        return new HealthLog(
                probe.passed() ? 0 : failingStreak + (counts ? 1 : 0),
                Stream.concat(probes.stream(), Stream.of(probe)).toList());
    }
}
