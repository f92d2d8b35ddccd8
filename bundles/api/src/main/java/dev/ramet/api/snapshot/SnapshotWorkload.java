package dev.ramet.api.snapshot;

import dev.ramet.api.Architecture;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.ProcessSpec;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What runs in a snapshot's clones.
 *
 * @param imageId of the image that its source ran
 * @param process with its whole command as arguments
 * @param ports those that its clones publish
 */
public record SnapshotWorkload(
        Architecture architecture,
        String imageId,
        ProcessSpec process,
        @Nullable HealthSpec health,
        Map<String, String> labels,
        List<PublishedPort> ports) {}
