package dev.ramet.api.vm;

import dev.ramet.api.image.ImageHealthcheck;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.net.URL;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How to tell that a workload is ready. As in Docker, zero stands for a time or count that was not given: the image's
 * holds then, or else the default.
 *
 * @param interval before the first check, and between the end of one and the next. With neither this nor a start
 *     interval, the check runs often until it first passes
 * @param startPeriod for how long failures do not count, unless the check has passed already
 * @param startInterval takes the interval's place for that time
 * @param retries how many failures in a row make it unhealthy
 */
@RecordBuilder
public record HealthSpec(
        Kind kind,
        List<String> check,
        Duration interval,
        Duration timeout,
        Duration startPeriod,
        Duration startInterval,
        int retries)
        implements HealthSpecBuilder.With {
    public static final Duration DEFAULT_INTERVAL = Duration.ofSeconds(30);
    public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);
    public static final Duration DEFAULT_START_INTERVAL = Duration.ofSeconds(5);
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
        NONE,
        /** Nothing: the image's command runs, if it has one. */
        IMAGE
    }

    /** All is left to the image. */
    public static final HealthSpec OF_IMAGE = of(Kind.IMAGE, List.of());

    public HealthSpec {
        Stream.of(kind, interval, timeout, startPeriod, startInterval).forEach(Objects::requireNonNull);
        check = List.copyOf(check);
    }

    /** With no times set. */
    public static HealthSpec of(Kind kind, List<String> check) {
        return new HealthSpec(kind, check, Duration.ZERO, Duration.ZERO, Duration.ZERO, Duration.ZERO, 0);
    }

    /** The check that runs in a VM of an image with this check, or null if none does. */
    public @Nullable HealthSpec over(@Nullable ImageHealthcheck image) {
        return switch (kind) {
            case NONE -> null;
            case URL, LOG -> this;
            case COMMAND -> image == null ? this : command(check, image);
            case IMAGE -> image == null ? null : command(image.command(), image);
        };
    }

    /** Whether this one asks for nothing but what the other does. */
    public boolean isMetBy(@Nullable HealthSpec other) {
        if (other == null) {
            return kind == Kind.NONE || kind == Kind.IMAGE;
        }
        HealthSpec had = other.withDefaults();
        return (kind == Kind.IMAGE || (kind == had.kind && check.equals(had.check)))
                && filled(had.kind, had.check, had).equals(had);
    }

    /** With no zero left but the start period's. */
    public HealthSpec withDefaults() {
        return filled(
                kind,
                check,
                new HealthSpec(
                        kind,
                        check,
                        DEFAULT_INTERVAL,
                        DEFAULT_TIMEOUT,
                        Duration.ZERO,
                        DEFAULT_START_INTERVAL,
                        DEFAULT_RETRIES));
    }

    private HealthSpec command(List<String> arguments, ImageHealthcheck image) {
        return filled(
                Kind.COMMAND,
                arguments,
                new HealthSpec(
                        Kind.COMMAND,
                        image.command(),
                        image.interval(),
                        image.timeout(),
                        image.startPeriod(),
                        image.startInterval(),
                        image.retries()));
    }

    private HealthSpec filled(Kind newKind, List<String> newCheck, HealthSpec from) {
        return new HealthSpec(
                newKind,
                newCheck,
                interval.isZero() ? from.interval : interval,
                timeout.isZero() ? from.timeout : timeout,
                startPeriod.isZero() ? from.startPeriod : startPeriod,
                startInterval.isZero() ? from.startInterval : startInterval,
                retries == 0 ? from.retries : retries);
    }
}
