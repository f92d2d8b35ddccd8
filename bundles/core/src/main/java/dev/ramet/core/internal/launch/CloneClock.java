package dev.ramet.core.internal.launch;

import dev.ramet.api.snapshot.CloneTimes;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.osgi.service.component.annotations.Component;

/** Counts how long clones take. */
@Component(service = CloneClock.class)
public final class CloneClock {
    private static final List<Duration> LIMITS = IntStream.of(10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10_000)
            .mapToObj(Duration::ofMillis)
            .toList();

    private final long[] within = new long[LIMITS.size()];
    private long count;
    private Duration total = Duration.ZERO;

    /** A clone runs that was asked for at this {@link System#nanoTime}. */
    public synchronized void note(long askedNanos) {
        Duration took = Duration.ofNanos(System.nanoTime() - askedNanos);
        count++;
        total = total.plus(took);
        for (int index = 0; index < within.length; index++) {
            within[index] += took.compareTo(LIMITS.get(index)) <= 0 ? 1 : 0;
        }
    }

    public synchronized CloneTimes read() {
        return new CloneTimes(
                IntStream.range(0, within.length)
                        .mapToObj(index -> new CloneTimes.Bucket(LIMITS.get(index), within[index]))
                        .toList(),
                count,
                total);
    }
}
