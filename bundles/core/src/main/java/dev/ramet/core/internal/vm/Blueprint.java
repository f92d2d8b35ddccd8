package dev.ramet.core.internal.vm;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.Limits;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.VmSpec;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a VM shares with its snapshots and their clones: a spec with the image's and the settings' defaults filled in.
 *
 * @param makeDirectory whether a missing working directory is created, as an image's is
 */
public record Blueprint(
        String image,
        String imageId,
        ProcessSpec process,
        boolean makeDirectory,
        int stopSignal,
        @Nullable HealthSpec health,
        Map<String, String> labels,
        int cpus,
        int memoryMib,
        Limits limits,
        VmSpec.Backends backends) {
    public Blueprint {
        requireNonNull(image);
        requireNonNull(process);
        requireNonNull(backends);
        labels = Map.copyOf(labels);
        // Absent from older files.
        limits = Objects.requireNonNullElse(limits, Limits.NONE);
    }
}
