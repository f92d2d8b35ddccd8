package dev.ramet.docker.internal.container;

import dev.ramet.api.image.ImageHealthcheck;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.docker.internal.http.DockerError;
import dev.ramet.docker.internal.http.Fields;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The health check of a request, over that of its image. */
final class HealthOptions {
    private static final ImageHealthcheck UNSET =
            new ImageHealthcheck(List.of(), Duration.ZERO, Duration.ZERO, Duration.ZERO, 0);

    private HealthOptions() {}

    static @Nullable HealthSpec read(Fields asked, @Nullable ImageHealthcheck ofImage) {
        ImageHealthcheck image = Objects.requireNonNullElse(ofImage, UNSET);
        List<String> test = asked.texts("Test");
        // Until it first passes, Ramet runs the check often anyway.
        asked.ignore("StartInterval");
        Duration interval = firstSet(asked.number("Interval"), image.interval(), HealthSpec.DEFAULT_INTERVAL);
        Duration timeout = firstSet(asked.number("Timeout"), image.timeout(), HealthSpec.DEFAULT_TIMEOUT);
        Duration startPeriod = firstSet(asked.number("StartPeriod"), image.startPeriod(), Duration.ZERO);
        int retries = IntStream.of(Math.clamp(asked.number("Retries"), 0, Integer.MAX_VALUE), image.retries())
                .filter(count -> count > 0)
                .findFirst()
                .orElse(HealthSpec.DEFAULT_RETRIES);
        if (test.isEmpty() && image.command().isEmpty()) {
            return null;
        }
        List<String> command =
                test.isEmpty() ? image.command() : command(test.getFirst(), test.subList(1, test.size()));
        HealthSpec.Kind kind = test.equals(List.of("NONE")) ? HealthSpec.Kind.NONE : HealthSpec.Kind.COMMAND;
        return new HealthSpec(kind, command, interval, timeout, startPeriod, retries);
    }

    private static List<String> command(String form, List<String> words) {
        return switch (form) {
            case "CMD", "NONE" -> words;
            case "CMD-SHELL" -> List.of("/bin/sh", "-c", String.join(" ", words));
            default -> throw DockerError.invalid("Healthcheck.Test must start with CMD, CMD-SHELL or NONE");
        };
    }

    private static Duration firstSet(long askedNanos, Duration ofImage, Duration otherwise) {
        return askedNanos > 0 ? Duration.ofNanos(askedNanos) : ofImage.isPositive() ? ofImage : otherwise;
    }
}
