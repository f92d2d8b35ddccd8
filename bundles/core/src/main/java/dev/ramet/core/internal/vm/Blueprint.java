package dev.ramet.core.internal.vm;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.hypervisor.MemoryOptions;
import dev.ramet.api.hypervisor.PciDevice;
import dev.ramet.api.hypervisor.PciSlots;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.vm.GpuSpec;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.Limits;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.Tuning;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.api.volume.Mount;
import dev.ramet.core.internal.device.GpuPlan;
import dev.ramet.core.internal.volume.Drives;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a VM shares with its snapshots and their clones: a spec with the image's and the settings' defaults filled in.
 *
 * @param makeDirectory whether a missing working directory is created, as an image's is
 * @param gpus null unless it has slots for them
 */
public record Blueprint(
        String image,
        String imageId,
        ProcessSpec process,
        boolean makeDirectory,
        int stopSignal,
        @Nullable Duration stopTimeout,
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
        Tuning tuning,
        @Nullable GpuPlan gpus) {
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
        return new VmSpec.Resources(cpus, memoryMib, limits, memory, gpus == null ? GpuSpec.NONE : gpus.spec());
    }

    public PciSlots slots() {
        return gpus == null ? PciSlots.NONE : gpus.slots();
    }

    public boolean wantsGpus() {
        return gpus != null && !gpus.wanted().isEmpty();
    }

    public Blueprint forSnapshot(List<PciDevice> parked) {
        // A clone's drive is its own, and no volume that it could hand on or remove.
        return with(network.forClones())
                .withMounts(mounts.stream()
                        .map(mount -> mount.anonymous() ? mount.at("", mount.target()) : mount)
                        .toList())
                .withGpus(gpus == null ? null : gpus.forSnapshot(parked));
    }

    public Blueprint withoutWantedGpus() {
        return withGpus(
                gpus == null
                        ? null
                        : new GpuPlan(gpus.provider(), gpus.slots(), List.of(), gpus.warm(), gpus.parked()));
    }

    public Blueprint withGpus(@Nullable GpuPlan changed) {
        return change(draft -> draft.gpus = changed);
    }

    public Blueprint with(VmSpec.Backends changed) {
        return change(draft -> draft.backends = changed);
    }

    public Blueprint with(NetworkSpec changed) {
        return change(draft -> draft.network = changed);
    }

    /** What the request leaves open stays. */
    public Blueprint with(VmSpec.Stopping asked) {
        return change(draft -> {
            draft.stopSignal = asked.signal() == 0 ? stopSignal : asked.signal();
            draft.stopTimeout = asked.timeout() == null ? stopTimeout : asked.timeout();
        });
    }

    public Blueprint withMounts(List<Mount> changed) {
        return change(draft -> draft.mounts = changed);
    }

    Blueprint with(MemoryOptions changed) {
        return change(draft -> draft.memory = changed);
    }

    /** The variables are seen by what starts in it from now on. */
    public Blueprint adding(Map<String, String> moreLabels, List<String> variables) {
        Map<String, String> all = new HashMap<>(labels);
        all.putAll(moreLabels);
        ProcessSpec added = new ProcessSpec(List.of(), variables, "", "", process.terminal(), process.input(), false);
        return change(draft -> {
            draft.process = Blueprints.over(process, added, process.arguments());
            draft.labels = all;
        });
    }

    Blueprint uncached() {
        return change(draft -> draft.caching = VmSpec.Caching.NONE);
    }

    /** Its container is made, and nothing runs in it. */
    Blueprint idle() {
        return withoutWantedGpus().change(draft -> draft.process = Blueprints.over(process, process, List.of()));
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
                        .map(drive -> Mount.of(Mount.Kind.DISK, "", "").withReadOnly(drive.readOnly()))
                        .toList(),
                List.of(),
                Tuning.NONE,
                gpus == null ? null : gpus.shape());
    }

    /** The machine, with the new volumes that a pool makes ahead, and the user who may come to own them. */
    Blueprint awaitingCommand() {
        List<Mount> drives = mounts.stream().filter(Drives::isDrive).toList();
        return shape().change(draft -> {
            draft.mounts = drives;
            draft.process = new ProcessSpec(
                    List.of(), List.of(), "/", drives.isEmpty() ? "" : process.user(), null, false, false);
        });
    }

    private Blueprint change(Consumer<Draft> edit) {
        Draft draft = new Draft();
        edit.accept(draft);
        return new Blueprint(
                image,
                imageId,
                draft.process,
                makeDirectory,
                draft.stopSignal,
                draft.stopTimeout,
                health,
                draft.labels,
                cpus,
                memoryMib,
                limits,
                draft.memory,
                draft.caching,
                draft.backends,
                draft.network,
                draft.mounts,
                restoreHook,
                tuning,
                draft.gpus);
    }

    /** The parts that can differ between a VM, its snapshots and its clones. */
    private final class Draft {
        ProcessSpec process = Blueprint.this.process;
        int stopSignal = Blueprint.this.stopSignal;

        @Nullable
        Duration stopTimeout = Blueprint.this.stopTimeout;

        List<Mount> mounts = Blueprint.this.mounts;
        Map<String, String> labels = Blueprint.this.labels;
        MemoryOptions memory = Blueprint.this.memory;
        VmSpec.Caching caching = Blueprint.this.caching;
        VmSpec.Backends backends = Blueprint.this.backends;
        NetworkSpec network = Blueprint.this.network;

        @Nullable
        GpuPlan gpus = Blueprint.this.gpus;
    }
}
