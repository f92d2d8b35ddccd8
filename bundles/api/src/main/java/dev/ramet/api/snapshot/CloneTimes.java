package dev.ramet.api.snapshot;

import java.time.Duration;
import java.util.List;

/**
 * How long clones took from their request until they ran, since the daemon started.
 *
 * @param buckets by rising limit; each counts all that took no longer
 */
public record CloneTimes(List<Bucket> buckets, long count, Duration total) {
    public CloneTimes {
        buckets = List.copyOf(buckets);
    }

    /** One limit, and how many kept it. */
    public record Bucket(Duration limit, long count) {}
}
