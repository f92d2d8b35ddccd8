package dev.ramet.commands.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.commands.internal.verb.Values;
import dev.ramet.support.syntax.HealthSyntax;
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
    private Duration interval = Duration.ZERO;

    @Option(
            names = "--health-timeout",
            paramLabel = "TIME",
            converter = Values.Seconds.class,
            description = "For one check (default: 30s).")
    private Duration timeout = Duration.ZERO;

    @Option(
            names = "--health-start-period",
            paramLabel = "TIME",
            converter = Values.Seconds.class,
            description = "Before failures count (default: 0s).")
    private Duration startPeriod = Duration.ZERO;

    @Option(
            names = "--health-start-interval",
            paramLabel = "TIME",
            converter = Values.Seconds.class,
            description = "Before each check of the start period (default: 5s).")
    private Duration startInterval = Duration.ZERO;

    @Option(
            names = "--health-retries",
            paramLabel = "N",
            description = "Failures in a row that make it unhealthy (default: 3).")
    private int retries;

    HealthSpec toSpec() {
        if (Stream.of(command, url, pattern).filter(Objects::nonNull).count() > 1) {
            throw RametException.invalid("give only one of --health-cmd, --health-check and --health-log");
        }
        HealthSpec test = command != null
                ? HealthSyntax.test(words(command))
                : url != null
                        ? HealthSpec.of(HealthSpec.Kind.URL, List.of(url))
                        : pattern != null ? HealthSpec.of(HealthSpec.Kind.LOG, List.of(pattern)) : HealthSpec.OF_IMAGE;
        return test.withInterval(interval)
                .withTimeout(timeout)
                .withStartPeriod(startPeriod)
                .withStartInterval(startInterval)
                .withRetries(retries);
    }

    /** As Podman does, this takes a JSON array or a line, either with or without the leading word. */
    private static List<String> words(String command) {
        if (command.equalsIgnoreCase("none")) {
            return List.of("NONE");
        }
        List<String> words = Values.jsonArguments(command)
                .orElseGet(() -> command.startsWith("CMD ")
                        ? List.of(command.split(" +"))
                        : List.of("CMD-SHELL", command.replaceFirst("^CMD-SHELL ", "")));
        return !words.isEmpty() && words.getFirst().matches("CMD|CMD-SHELL")
                ? words
                : Stream.concat(Stream.of("CMD"), words.stream()).toList();
    }
}
