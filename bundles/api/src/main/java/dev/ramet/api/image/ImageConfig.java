package dev.ramet.api.image;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How an image asks to be run. What it leaves unset is empty.
 *
 * @param environment entries of the form {@code NAME=VALUE}
 * @param exposedPorts entries such as {@code 80/tcp}
 * @param volumes the paths that get an anonymous volume
 */
public record ImageConfig(
        List<String> entrypoint,
        List<String> command,
        List<String> environment,
        String workingDirectory,
        String user,
        String stopSignal,
        Map<String, String> labels,
        @Nullable ImageHealthcheck healthcheck,
        List<String> exposedPorts,
        List<String> volumes) {
    public ImageConfig {
        entrypoint = List.copyOf(entrypoint);
        command = List.copyOf(command);
        environment = List.copyOf(environment);
        labels = Map.copyOf(labels);
        exposedPorts = List.copyOf(exposedPorts);
        volumes = List.copyOf(volumes);
    }
}
