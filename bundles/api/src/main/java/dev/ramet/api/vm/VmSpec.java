package dev.ramet.api.vm;

import dev.ramet.api.Architecture;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.CpuModel;
import dev.ramet.api.hypervisor.MemoryOptions;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.PublishedPort;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to run, and on what. Begin with {@link #of} or a section's {@code DEFAULTS}, and change it with the generated
 * {@code with} methods, so that a new field breaks no caller.
 *
 * <p>A field that is not set is empty: null, zero, false, or a text or collection with nothing in it. The image or the
 * settings then decide.
 *
 * @param name by default a generated one
 * @param hostname by default the short id
 * @param annotations what a front end keeps with the VM for its own use, and users do not see
 */
@RecordBuilder
public record VmSpec(
        String image,
        String name,
        String hostname,
        Map<String, String> labels,
        Map<String, String> annotations,
        List<PublishedPort> ports,
        Machine machine,
        Workload workload,
        SecuritySpec security,
        List<MountSpec> mounts,
        NetworkSpec network,
        Lifecycle lifecycle)
        implements VmSpecBuilder.With {
    /** Begins the labels that say for whom, and for which request, a VM was made. A snapshot leaves them out. */
    public static final String REQUEST_LABELS = "ramet.api.";

    /** The annotation that keeps a VM off a sandbox. Its value says what for, as in "the fault power_loss". */
    public static final String NEEDS_MACHINE = "ramet.needs-machine";

    public VmSpec {
        labels = Map.copyOf(labels);
        annotations = Map.copyOf(annotations);
        ports = List.copyOf(ports);
        mounts = List.copyOf(mounts);
        Stream.of(image, name, hostname, machine, workload, security, network, lifecycle)
                .forEach(Objects::requireNonNull);
    }

    /** With {@link #NEEDS_MACHINE}. */
    public VmSpec needingMachine(String reason) {
        Map<String, String> all = new HashMap<>(annotations);
        all.put(NEEDS_MACHINE, reason);
        return withAnnotations(all);
    }

    /** Runs an image with every default. */
    public static VmSpec of(String image, ProcessSpec process) {
        return new VmSpec(
                image,
                "",
                "",
                Map.of(),
                Map.of(),
                List.of(),
                Machine.DEFAULTS,
                Workload.DEFAULTS.withProcess(process),
                SecuritySpec.DEFAULTS,
                List.of(),
                NetworkSpec.PLAIN,
                Lifecycle.DEFAULTS);
    }

    /**
     * The virtual hardware, and the plug-ins that provide it. VMs whose machines are alike share a cached boot.
     *
     * @param architecture by default the host's; another is emulated
     * @param nested whether the container gets {@code /dev/kvm}
     * @param cpuModel by default that of the settings
     */
    @RecordBuilder
    public record Machine(
            int cpus,
            int memoryMib,
            Limits limits,
            MemoryOptions memory,
            GpuSpec gpus,
            Backends backends,
            @Nullable Architecture architecture,
            boolean nested,
            @Nullable CpuModel cpuModel)
            implements VmSpecMachineBuilder.With {
        public static final int MIN_MEMORY_MIB = 128;
        public static final Machine DEFAULTS =
                new Machine(0, 0, Limits.NONE, MemoryOptions.PLAIN, GpuSpec.NONE, Backends.DEFAULTS, null, false, null);

        public Machine {
            Stream.of(limits, memory, backends).forEach(Objects::requireNonNull);
            // A record of format 1 has none.
            gpus = Objects.requireNonNullElse(gpus, GpuSpec.NONE);
        }

        /** Its architecture, whether that is set or not. */
        public Architecture guestArchitecture() {
            return Objects.requireNonNullElse(architecture, Architecture.HOST);
        }

        /** Its processor model, whether that is set or not. */
        public CpuModel guestCpu() {
            return Objects.requireNonNullElse(cpuModel, CpuModel.HOST);
        }
    }

    /**
     * What runs in the container.
     *
     * @param entrypoint an empty one drops the image's
     * @param restoreHook a command that runs in the container after each restore
     * @param init whether a first process of Ramet's passes signals on to the command, and reaps its orphans
     */
    @RecordBuilder
    public record Workload(
            @Nullable List<String> entrypoint,
            ProcessSpec process,
            @Nullable HealthSpec health,
            List<String> restoreHook,
            boolean init)
            implements VmSpecWorkloadBuilder.With {
        public static final Workload DEFAULTS = new Workload(null, ProcessSpec.of(List.of()), null, List.of(), false);

        public Workload {
            Objects.requireNonNull(process);
            entrypoint = entrypoint == null ? null : List.copyOf(entrypoint);
            restoreHook = List.copyOf(restoreHook);
        }
    }

    /**
     * How the VM starts and ends. Nothing here reaches the guest, so a clone may differ in it from its source.
     *
     * @param removeOnExit whether the VM is deleted once its workload has ended
     */
    @RecordBuilder
    public record Lifecycle(
            Caching caching,
            boolean removeOnExit,
            int stopSignal,
            @Nullable Duration stopTimeout,
            RestartPolicy restart)
            implements VmSpecLifecycleBuilder.With {
        public static final Lifecycle DEFAULTS = new Lifecycle(Caching.BOOT, false, 0, null, RestartPolicy.NEVER);
        public static final Duration DEFAULT_GRACE = Duration.ofSeconds(10);

        public Lifecycle {
            Objects.requireNonNull(caching);
            Objects.requireNonNull(restart);
            if (removeOnExit && !restart.equals(RestartPolicy.NEVER)) {
                throw RametException.invalid("a VM that is removed when it exits cannot have a restart policy");
            }
        }

        /** How long the workload has to stop. */
        public Duration grace() {
            return Objects.requireNonNullElse(stopTimeout, DEFAULT_GRACE);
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
    @RecordBuilder
    public record Backends(
            String hypervisor, String storage, String network, String profile, List<PluginOption> options)
            implements VmSpecBackendsBuilder.With {
        /** The name by which users choose the configured default, or else the best that works. */
        public static final String AUTO = "auto";

        public static final Backends DEFAULTS = new Backends(AUTO, AUTO, AUTO, AUTO, List.of());

        public Backends {
            Stream.of(hypervisor, storage, network, profile).forEach(Objects::requireNonNull);
            options = List.copyOf(options);
        }
    }
}
