package dev.ramet.docker.internal.image;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_DEFAULT;
import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_EMPTY;
import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.docker.internal.http.DockerJson;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The part of Docker's {@code Config} that a container and a snapshot have in common. */
public record WorkloadConfig(
        String user,
        List<String> env,
        @Nullable List<String> entrypoint,
        @Nullable List<String> cmd,
        String workingDir,
        Map<String, String> labels,
        @JsonInclude(NON_EMPTY) Map<String, Map<String, String>> exposedPorts,
        @JsonInclude(NON_NULL) @Nullable Healthcheck healthcheck) {
    /** What was not given is left out. */
    @JsonInclude(NON_DEFAULT)
    record Healthcheck(
            List<String> test, long interval, long timeout, long startPeriod, long startInterval, int retries) {
        static Healthcheck of(HealthSpec spec) {
            List<String> words = spec.check();
            boolean shell = words.size() == 3 && words.subList(0, 2).equals(List.of("/bin/sh", "-c"));
            String form =
                    spec.kind() == HealthSpec.Kind.COMMAND ? "CMD" : spec.kind().name();
            return new Healthcheck(
                    shell
                            ? List.of("CMD-SHELL", words.getLast())
                            : Stream.concat(Stream.of(form), words.stream()).toList(),
                    spec.interval().toNanos(),
                    spec.timeout().toNanos(),
                    spec.startPeriod().toNanos(),
                    spec.startInterval().toNanos(),
                    spec.retries());
        }
    }

    /** The process has its whole command as arguments, of which the first so many are the entrypoint. */
    public static WorkloadConfig of(
            ProcessSpec process,
            int entrypointWords,
            Map<String, String> labels,
            List<String> exposedPorts,
            @Nullable HealthSpec health) {
        List<String> command = process.arguments();
        int split = Math.clamp(entrypointWords, 0, command.size());
        return new WorkloadConfig(
                process.user(),
                process.environment(),
                DockerJson.nullIfEmpty(command.subList(0, split)),
                DockerJson.nullIfEmpty(command.subList(split, command.size())),
                process.workingDirectory(),
                labels,
                DockerJson.asKeys(exposedPorts),
                health == null ? null : Healthcheck.of(health));
    }

    /** As in {@code 80/tcp}. */
    public static String guestSide(PublishedPort port) {
        return port.guestPort() + "/" + port.protocol().name().toLowerCase(Locale.ROOT);
    }
}
