package dev.ramet.docker.internal.container;

import dev.ramet.api.vm.HealthSpec;
import dev.ramet.docker.internal.http.DockerError;
import dev.ramet.docker.internal.http.Fields;
import java.time.Duration;
import java.util.List;

/** The health check of a request. */
final class HealthOptions {
    private HealthOptions() {}

    static HealthSpec read(Fields asked, List<String> test) {
        List<String> words = test.stream().skip(1).toList();
        String form = test.isEmpty() ? "" : test.getFirst();
        return new HealthSpec(
                switch (form) {
                    case "" -> HealthSpec.Kind.IMAGE;
                    case "NONE" -> HealthSpec.Kind.NONE;
                    case "CMD", "CMD-SHELL" -> HealthSpec.Kind.COMMAND;
                    default -> throw DockerError.invalid("Healthcheck.Test must start with CMD, CMD-SHELL or NONE");
                },
                form.equals("CMD-SHELL") ? List.of("/bin/sh", "-c", String.join(" ", words)) : words,
                Duration.ofNanos(asked.number("Interval")),
                Duration.ofNanos(asked.number("Timeout")),
                Duration.ofNanos(asked.number("StartPeriod")),
                Duration.ofNanos(asked.number("StartInterval")),
                Math.clamp(asked.number("Retries"), -1, Integer.MAX_VALUE));
    }
}
