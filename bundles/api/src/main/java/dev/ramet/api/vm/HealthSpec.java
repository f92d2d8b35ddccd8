package dev.ramet.api.vm;

import java.time.Duration;
import java.util.List;

/**
 * How to tell that a workload is ready. Until it first is, the check runs often; after that, once each interval.
 *
 * @param retries how many failed intervals in a row, after the start period, make it unhealthy
 */
public record HealthSpec(
        Kind kind, List<String> check, Duration interval, Duration timeout, Duration startPeriod, int retries) {
    public static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(30);
    public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
    public static final int DEFAULT_RETRIES = 3;

    /** What {@code check} holds. */
    public enum Kind {
        /** The arguments of a command that exits with status 0. */
        COMMAND,
        /** One HTTP URL, on the guest's loopback, that answers with a status from 200 to 399. */
        URL,
        /** One regular expression that a line of the output matches. */
        LOG,
        /** Nothing: not even the image's check runs. */
        NONE
    }

    public HealthSpec {
        check = List.copyOf(check);
    }
}
