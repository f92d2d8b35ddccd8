package dev.ramet.api.vm;

import dev.ramet.api.hypervisor.MemoryOptions;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.volume.Mount;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What to run, and on what.
 *
 * @param name null for a generated one
 * @param hostname null for the short id
 * @param entrypoint null for the image's
 * @param health null for the image's check
 * @param removeOnExit whether the VM is deleted once its workload has ended
 * @param restoreHook a command that runs in the container after each restore; empty for none
 */
public record VmSpec(
        String image,
        @Nullable String name,
        @Nullable String hostname,
        Map<String, String> labels,
        @Nullable List<String> entrypoint,
        ProcessSpec process,
        @Nullable HealthSpec health,
        Resources resources,
        Backends backends,
        NetworkSpec network,
        List<PublishedPort> ports,
        boolean removeOnExit,
        Caching caching,
        List<Mount> mounts,
        List<String> restoreHook,
        Tuning tuning,
        Stopping stopping) {
    public VmSpec {
        labels = Map.copyOf(labels);
        entrypoint = entrypoint == null ? null : List.copyOf(entrypoint);
        ports = List.copyOf(ports);
        mounts = List.copyOf(mounts);
        restoreHook = List.copyOf(restoreHook);
    }

    /** The machine's size. Zero stands for the configured default. */
    public record Resources(int cpus, int memoryMib, Limits limits, MemoryOptions memory, GpuSpec gpus) {
        public static final Resources DEFAULTS = new Resources(0, 0);

        public Resources(int cpus, int memoryMib, Limits limits, MemoryOptions memory) {
            this(cpus, memoryMib, limits, memory, GpuSpec.NONE);
        }

        public Resources(int cpus, int memoryMib) {
            this(cpus, memoryMib, Limits.NONE, MemoryOptions.PLAIN);
        }
    }

    /**
     * How the workload is stopped when the caller does not say.
     *
     * @param signal zero for the image's
     * @param timeout the grace period; null for {@link #DEFAULT_GRACE}
     */
    public record Stopping(int signal, @Nullable Duration timeout) {
        public static final Stopping DEFAULTS = new Stopping(0, null);
        public static final Duration DEFAULT_GRACE = Duration.ofSeconds(10);

        public Duration grace() {
            return Objects.requireNonNullElse(timeout, DEFAULT_GRACE);
        }
    }

    /** How much of a VM's first start may come from an earlier VM's. */
    public enum Caching {
        NONE,
        /** The boot of the guest. */
        BOOT,
        /** That, and all that the same command did until it was healthy. */
        STARTUP
    }

    /** Plug-ins by name, and this VM's options for them. */
    public record Backends(
            String hypervisor, String storage, String network, String profile, List<PluginOption> options) {
        /** Stands for the configured default, or else the best that works. */
        public static final String AUTO = "auto";

        public static final Backends DEFAULTS = new Backends(AUTO, AUTO, AUTO, AUTO);

        public Backends {
            options = List.copyOf(Objects.requireNonNullElse(options, List.of()));
        }

        public Backends(String hypervisor, String storage, String network, String profile) {
            this(hypervisor, storage, network, profile, List.of());
        }

        public Backends withHypervisor(String name) {
            return new Backends(name, storage, network, profile, options);
        }

        public Backends withNetwork(String name) {
            return new Backends(hypervisor, storage, name, profile, options);
        }
    }

    /** Runs an image with every default. */
    public static VmSpec of(String image, ProcessSpec process) {
        return new VmSpec(
                image,
                null,
                null,
                Map.of(),
                null,
                process,
                null,
                Resources.DEFAULTS,
                Backends.DEFAULTS,
                NetworkSpec.PLAIN,
                List.of(),
                false,
                Caching.BOOT,
                List.of(),
                List.of(),
                Tuning.NONE,
                Stopping.DEFAULTS);
    }

    public VmSpec named(String newName, Map<String, String> newLabels) {
        return new VmSpec(
                image,
                newName,
                hostname,
                newLabels,
                entrypoint,
                process,
                health,
                resources,
                backends,
                network,
                ports,
                removeOnExit,
                caching,
                mounts,
                restoreHook,
                tuning,
                stopping);
    }

    public VmSpec with(NetworkSpec newNetwork, List<PublishedPort> newPorts) {
        return new VmSpec(
                image,
                name,
                hostname,
                labels,
                entrypoint,
                process,
                health,
                resources,
                backends,
                newNetwork,
                newPorts,
                removeOnExit,
                caching,
                mounts,
                restoreHook,
                tuning,
                stopping);
    }

    public VmSpec with(Caching changed) {
        return new VmSpec(
                image,
                name,
                hostname,
                labels,
                entrypoint,
                process,
                health,
                resources,
                backends,
                network,
                ports,
                removeOnExit,
                changed,
                mounts,
                restoreHook,
                tuning,
                stopping);
    }

    public VmSpec with(List<Mount> changed) {
        return new VmSpec(
                image,
                name,
                hostname,
                labels,
                entrypoint,
                process,
                health,
                resources,
                backends,
                network,
                ports,
                removeOnExit,
                caching,
                changed,
                restoreHook,
                tuning,
                stopping);
    }
}
