package dev.ramet.commands.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.HealthSpec;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say when a workload is healthy. */
final class HealthOptions {
    @Option(
            names = "--health-cmd",
            paramLabel = "CMD",
            description = "Healthy when this shell command, or JSON array, succeeds; none drops the image's check.")
    private @Nullable String command;

    @Option(
            names = "--health-check",
            paramLabel = "URL",
            description = "Healthy when this HTTP URL on the guest's loopback answers.")
    private @Nullable String url;

    @Option(names = "--health-log", paramLabel = "REGEX", description = "Healthy once a line of output matches.")
    private @Nullable String pattern;

    @Option(
            names = "--health-interval",
            paramLabel = "TIME",
            converter = Values.Seconds.class,
            description = "Before each check (default: often until it first passes, then 30s).")
    private @Nullable Duration interval;

    @Option(
            names = "--health-timeout",
            paramLabel = "TIME",
            converter = Values.Seconds.class,
            description = "For one check (default: 30s).")
    private @Nullable Duration timeout;

    @Option(
            names = "--health-start-period",
            paramLabel = "TIME",
            converter = Values.Seconds.class,
            description = "Before failures count (default: 0s).")
    private @Nullable Duration startPeriod;

    @Option(
            names = "--health-start-interval",
            paramLabel = "TIME",
            converter = Values.Seconds.class,
            description = "Before each check of the start period (default: 5s).")
    private @Nullable Duration startInterval;

    @Option(
            names = "--health-retries",
            paramLabel = "N",
            description = "Failures in a row that make it unhealthy (default: 3).")
    private @Nullable Integer retries;

    /** Null leaves the image's check in force. */
    @Nullable
    HealthSpec toSpec() {
        if (Stream.of(command, url, pattern).filter(Objects::nonNull).count() > 1) {
            throw new RametException("give only one of --health-cmd, --health-check and --health-log");
        }
        if (command != null) {
            return command.equalsIgnoreCase("none")
                    ? spec(HealthSpec.Kind.NONE, List.of())
                    : spec(HealthSpec.Kind.COMMAND, arguments(command));
        }
        if (url != null) {
            return spec(HealthSpec.Kind.URL, List.of(url));
        }
        if (pattern != null) {
            return spec(HealthSpec.Kind.LOG, List.of(pattern));
        }
        return Stream.of(interval, timeout, startPeriod, startInterval, retries).anyMatch(Objects::nonNull)
                ? spec(HealthSpec.Kind.IMAGE, List.of())
                : null;
    }

    private HealthSpec spec(HealthSpec.Kind kind, List<String> check) {
        return new HealthSpec(
                kind,
                check,
                Objects.requireNonNullElse(interval, Duration.ZERO),
                Objects.requireNonNullElse(timeout, Duration.ZERO),
                Objects.requireNonNullElse(startPeriod, Duration.ZERO),
                Objects.requireNonNullElse(startInterval, Duration.ZERO),
                Objects.requireNonNullElse(retries, 0));
    }

    private static List<String> arguments(String command) {
        List<String> words = Values.jsonArguments(command)
                .orElseGet(() -> command.startsWith("CMD ")
                        ? List.of(command.split(" +"))
                        : List.of("CMD-SHELL", command.replaceFirst("^CMD-SHELL ", "")));
        return switch (words.isEmpty() ? "" : words.getFirst()) {
            case "CMD" -> words.subList(1, words.size());
            case "CMD-SHELL" -> List.of("/bin/sh", "-c", String.join(" ", words.subList(1, words.size())));
            default -> words;
        };
    }
}
