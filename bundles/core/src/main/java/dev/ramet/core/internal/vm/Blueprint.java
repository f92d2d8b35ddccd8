package dev.ramet.core.internal.vm;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.hypervisor.MemoryOptions;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.Limits;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.Tuning;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.api.volume.Mount;
import dev.ramet.core.internal.volume.Drives;
import java.util.HashMap;
import java.util.List;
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
        MemoryOptions memory,
        VmSpec.Caching caching,
        VmSpec.Backends backends,
        NetworkSpec network,
        List<Mount> mounts,
        List<String> restoreHook,
        Tuning tuning) {
    private static final String ANY_IMAGE = "*";

    public Blueprint {
        requireNonNull(image);
        requireNonNull(process);
        requireNonNull(backends);
        labels = Map.copyOf(labels);
        // Absent from older files.
        limits = Objects.requireNonNullElse(limits, Limits.NONE);
        memory = Objects.requireNonNullElse(memory, MemoryOptions.PLAIN);
        caching = Objects.requireNonNullElse(caching, VmSpec.Caching.NONE);
        network = Objects.requireNonNullElse(network, NetworkSpec.PLAIN);
        tuning = Objects.requireNonNullElse(tuning, Tuning.NONE);
        mounts = List.copyOf(Objects.requireNonNullElse(mounts, List.of()));
        restoreHook = List.copyOf(Objects.requireNonNullElse(restoreHook, List.of()));
    }

    public VmSpec.Resources resources() {
        return new VmSpec.Resources(cpus, memoryMib, limits, memory);
    }

    public Blueprint with(VmSpec.Backends changed) {
        return new Blueprint(
                image,
                imageId,
                process,
                makeDirectory,
                stopSignal,
                health,
                labels,
                cpus,
                memoryMib,
                limits,
                memory,
                caching,
                changed,
                network,
                mounts,
                restoreHook,
                tuning);
    }

    public Blueprint with(NetworkSpec changed) {
        return new Blueprint(
                image,
                imageId,
                process,
                makeDirectory,
                stopSignal,
                health,
                labels,
                cpus,
                memoryMib,
                limits,
                memory,
                caching,
                backends,
                changed,
                mounts,
                restoreHook,
                tuning);
    }

    Blueprint with(MemoryOptions changed) {
        return new Blueprint(
                image,
                imageId,
                process,
                makeDirectory,
                stopSignal,
                health,
                labels,
                cpus,
                memoryMib,
                limits,
                changed,
                caching,
                backends,
                network,
                mounts,
                restoreHook,
                tuning);
    }

    /** The variables are seen by what starts in it from now on. */
    public Blueprint adding(Map<String, String> moreLabels, List<String> variables) {
        Map<String, String> all = new HashMap<>(labels);
        all.putAll(moreLabels);
        ProcessSpec added = new ProcessSpec(List.of(), variables, "", "", process.terminal(), process.input(), false);
        return new Blueprint(
                image,
                imageId,
                Blueprints.over(process, added, process.arguments()),
                makeDirectory,
                stopSignal,
                health,
                all,
                cpus,
                memoryMib,
                limits,
                memory,
                caching,
                backends,
                network,
                mounts,
                restoreHook,
                tuning);
    }

    public boolean hasWorkload() {
        return !process.arguments().isEmpty();
    }

    /** The machine alone: for any image, and with nothing that the user gave the workload, which may be secret. */
    Blueprint shape() {
        return new Blueprint(
                ANY_IMAGE,
                "",
                new ProcessSpec(List.of(), List.of(), "/", "", null, false, false),
                false,
                Signals.TERM,
                null,
                Map.of(),
                cpus,
                memoryMib,
                limits,
                memory,
                caching,
                backends,
                network.forClones(),
                mounts.stream()
                        .filter(Drives::isDrive)
                        .map(drive -> new Mount(Mount.Kind.DISK, "", "", "", drive.readOnly(), false, false))
                        .toList(),
                List.of(),
                Tuning.NONE);
    }
}
