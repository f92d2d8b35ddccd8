package dev.ramet.core.internal.model;

import dev.ramet.api.Architecture;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.CpuModel;
import dev.ramet.api.image.Image;
import dev.ramet.api.image.ImageConfig;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Quota;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Combines what the user asked for with what the image asks for, by Podman's rules. */
public final class SpecResolver {
    private static final String DEFAULT_PATH = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

    private static final int MAX_MEMORY_MIB = 1 << 20;
    private static final int MAX_CPUS = 255;

    /** What a guest's kernel needs to go on. */
    private static final int KERNEL_MIB = 64;

    private static final Pattern SYSTEMD = Pattern.compile("(.*/)?systemd|(/usr|/usr/local)?/sbin/init");
    private static final int SIGRTMIN_PLUS_3 = 37;

    private SpecResolver() {}

    /** The machine of the spec is resolved already. */
    public static ResolvedSpec of(VmSpec spec, Image image, @Nullable GpuPlan gpus) {
        ImageConfig config = image.config();
        ProcessSpec asked = spec.workload().process();
        List<String> entrypoint = spec.workload().entrypoint();
        // A new entrypoint also discards the image's command, which was meant for the old one.
        List<String> arguments = concat(
                entrypoint == null ? config.entrypoint() : entrypoint,
                asked.arguments().isEmpty() && (entrypoint == null || entrypoint.isEmpty())
                        ? config.command()
                        : asked.arguments());
        if (arguments.isEmpty()) {
            throw RametException.invalid(
                    "the image " + spec.image() + " has no command of its own; give one after its name");
        }
        ProcessSpec defaults = new ProcessSpec(
                arguments,
                concat(List.of(DEFAULT_PATH, "container=ramet"), config.environment()),
                config.workingDirectory().startsWith("/") ? config.workingDirectory() : "/" + config.workingDirectory(),
                config.user(),
                null,
                false,
                false);
        HealthSpec health = Objects.requireNonNullElse(spec.workload().health(), HealthSpec.OF_IMAGE)
                .over(config.healthcheck());
        if (spec.lifecycle().caching() == VmSpec.Caching.STARTUP && (health == null || asked.input())) {
            throw RametException.invalid(
                    health == null
                            ? "--startup-snapshot needs a health check, which says when to take it"
                            : "--startup-snapshot does not go with -i, since the input would reach later runs");
        }

        if (spec.lifecycle().caching() == VmSpec.Caching.STARTUP && gpus != null) {
            throw RametException.invalid("--startup-snapshot does not go with --gpu; use \"ramet prepare --gpu-warm\"");
        }
        Map<String, String> labels = new HashMap<>(config.labels());
        // An image must not say whose its VMs are.
        labels.keySet().removeIf(key -> key.startsWith(VmSpec.REQUEST_LABELS));
        labels.putAll(spec.labels());
        VmSpec.Lifecycle lifecycle = spec.lifecycle();
        VmSpec resolved = spec.withLabels(labels)
                .withWorkload(spec.workload()
                        .withEntrypoint(List.of())
                        .withProcess(over(defaults, asked, arguments))
                        .withHealth(health))
                .withLifecycle(
                        lifecycle.stopSignal() == 0
                                ? lifecycle.withStopSignal(stopSignal(config, arguments.getFirst()))
                                : lifecycle);
        return new ResolvedSpec(resolved, image.id(), gpus);
    }

    /** As in Podman, systemd gets the signal that it takes for "halt": SIGTERM would only restart it. */
    private static int stopSignal(ImageConfig config, String program) {
        if (!config.stopSignal().isEmpty()) {
            return Signals.parse(config.stopSignal());
        }
        return SYSTEMD.matcher(program).matches() ? SIGRTMIN_PLUS_3 : Signals.TERM;
    }

    /** A relative path starts at the working directory. */
    public static String inContainer(VmRecord vm, String path) {
        return path.startsWith("/") ? path : vm.resolved().process().workingDirectory() + "/" + path;
    }

    /** A machine that is given no size fits the container's quota, with room for the kernel. */
    public static VmSpec.Machine machine(VmSpec.Machine asked, Quota quota, VmSpec.Machine defaults) {
        long limitMib = Math.ceilDiv(quota.memoryBytes(), 1 << 20);
        int fitting = Math.clamp(
                (limitMib + KERNEL_MIB + limitMib / 32 + 1) & ~1, VmSpec.Machine.MIN_MEMORY_MIB, Integer.MAX_VALUE);
        int cpus = asked.cpus() != 0
                ? asked.cpus()
                : quota.milliCpus() != 0 ? Math.ceilDiv(quota.milliCpus(), 1000) : defaults.cpus();
        int memory = asked.memoryMib() != 0 ? asked.memoryMib() : limitMib != 0 ? fitting : defaults.memoryMib();
        if (cpus < 1 || cpus > MAX_CPUS) {
            throw RametException.invalid("a VM has from 1 to " + MAX_CPUS + " processors, not " + cpus);
        }
        if (memory < VmSpec.Machine.MIN_MEMORY_MIB || memory > MAX_MEMORY_MIB) {
            throw RametException.invalid("a VM has from " + VmSpec.Machine.MIN_MEMORY_MIB
                    + " MiB to 1 TiB of memory, not " + memory + " MiB");
        }
        if (asked.memory().hugePages() && memory % 2 != 0) {
            throw RametException.invalid("a VM in huge pages has an even number of MiB, not " + memory);
        }
        Optional.ofNullable(asked.memory().balloonMib()).ifPresent(target -> requireRoomForBalloon(target, memory));
        return asked.withCpus(cpus)
                .withMemoryMib(memory)
                .withArchitecture(asked.guestArchitecture())
                .withCpuModel(cpuModel(asked, defaults));
    }

    /** The settings' level is for the machines that can have one. */
    private static CpuModel cpuModel(VmSpec.Machine asked, VmSpec.Machine defaults) {
        boolean canHaveLevel = asked.guestArchitecture() == Architecture.AMD64 && !asked.nested();
        if (!canHaveLevel && asked.guestCpu() != CpuModel.HOST) {
            throw RametException.invalid("the processor model %s %s; leave out --cpu-model"
                    .formatted(asked.guestCpu().word(), asked.nested() ? "cannot run VMs" : "is only for linux/amd64"));
        }
        return (asked.cpuModel() == null && canHaveLevel ? defaults : asked).guestCpu();
    }

    public static void requireRoomForBalloon(int targetMib, int memoryMib) {
        if (targetMib < 0 || targetMib > memoryMib - KERNEL_MIB) {
            throw RametException.invalid("the balloon of a VM of %d MiB can take from 0 to %d MiB"
                    .formatted(memoryMib, memoryMib - KERNEL_MIB));
        }
    }

    /** The main command as it is started. The host name is added only now, since each clone has its own. */
    public static ProcessSpec main(VmRecord vm) {
        ProcessSpec main = vm.resolved().process();
        return onHost(vm.hostname(), main, main);
    }

    /** Another command, with the main one's settings where it has none. */
    public static ProcessSpec exec(VmRecord vm, ProcessSpec asked, Vm.Place place) {
        if (asked.arguments().isEmpty()) {
            throw RametException.invalid("no command was given");
        }
        ProcessSpec defaults = place == Vm.Place.VM
                ? new ProcessSpec(List.of(), List.of(DEFAULT_PATH), "/", "", null, false, true)
                : vm.resolved().process();
        return onHost(vm.hostname(), defaults, asked);
    }

    /** A command with the defaults' settings where it has none, in a container of that host name. */
    public static ProcessSpec onHost(String hostname, ProcessSpec defaults, ProcessSpec asked) {
        return over(
                defaults.withEnvironment(concat(List.of("HOSTNAME=" + hostname), defaults.environment())),
                asked,
                asked.arguments());
    }

    static ProcessSpec over(ProcessSpec defaults, ProcessSpec asked, List<String> arguments) {
        if (!asked.workingDirectory().isEmpty() && !asked.workingDirectory().startsWith("/")) {
            throw RametException.invalid(
                    "the working directory \"" + asked.workingDirectory() + "\" must be an absolute path");
        }
        Map<String, String> variables = new LinkedHashMap<>();
        Stream.of(
                        asked.terminal() != null ? List.of("TERM=xterm") : List.<String>of(),
                        defaults.environment(),
                        asked.environment())
                .flatMap(List::stream)
                .forEach(entry -> variables.put(entry.split("=", 2)[0], entry));
        // A name with no value takes the image's variable away, as in Docker.
        variables.values().removeIf(entry -> !entry.contains("="));
        return new ProcessSpec(
                arguments,
                List.copyOf(variables.values()),
                asked.workingDirectory().isEmpty() ? defaults.workingDirectory() : asked.workingDirectory(),
                asked.user().isEmpty() ? defaults.user() : asked.user(),
                asked.terminal(),
                asked.input(),
                asked.privileged() || defaults.privileged());
    }

    private static List<String> concat(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
