package dev.ramet.docker.internal.container;

import dev.ramet.api.vm.HealthSpec;
import dev.ramet.docker.internal.http.Fields;
import dev.ramet.support.syntax.HealthSyntax;
import java.time.Duration;

/** The health check of a request. */
final class HealthOptions {
    private HealthOptions() {}

    static HealthSpec read(Fields asked) {
        return HealthSyntax.test(asked.texts("Test"))
                .withInterval(Duration.ofNanos(asked.number("Interval")))
                .withTimeout(Duration.ofNanos(asked.number("Timeout")))
                .withStartPeriod(Duration.ofNanos(asked.number("StartPeriod")))
                .withStartInterval(Duration.ofNanos(asked.number("StartInterval")))
                .withRetries(Math.clamp(asked.number("Retries"), -1, Integer.MAX_VALUE));
    }
}
