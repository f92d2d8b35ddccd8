package dev.ramet.core.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.image.Image;
import dev.ramet.api.image.ImageConfig;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.device.GpuPlan;
import dev.ramet.core.internal.host.VmSettings;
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
public final class Blueprints {
    private static final String DEFAULT_PATH = "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
    private static final int MIN_MEMORY_MIB = 128;
    private static final int MAX_MEMORY_MIB = 1 << 20;
    private static final int MAX_CPUS = 255;
    private static final Pattern SYSTEMD = Pattern.compile("(.*/)?systemd|(/usr|/usr/local)?/sbin/init");
    private static final int SIGRTMIN_PLUS_3 = 37;

    private Blueprints() {}

    static Blueprint of(
            VmSpec spec, Image image, VmSpec.Resources resources, VmSpec.Backends backends, @Nullable GpuPlan gpus) {
        ImageConfig config = image.config();
        ProcessSpec asked = spec.process();
        List<String> entrypoint = spec.entrypoint();
        // A new entrypoint also discards the image's command, which was meant for the old one.
        List<String> arguments = concat(
                entrypoint == null ? config.entrypoint() : entrypoint,
                asked.arguments().isEmpty() && (entrypoint == null || entrypoint.isEmpty())
                        ? config.command()
                        : asked.arguments());
        if (arguments.isEmpty()) {
            throw new RametException(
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
        HealthSpec health =
                Objects.requireNonNullElse(spec.health(), HealthSpec.OF_IMAGE).over(config.healthcheck());
        if (spec.caching() == VmSpec.Caching.STARTUP && (health == null || asked.input())) {
            throw new RametException(
                    health == null
                            ? "--startup-snapshot needs a health check, which says when to take it"
                            : "--startup-snapshot does not go with -i, since the input would reach later runs");
        }

        if (spec.caching() == VmSpec.Caching.STARTUP && gpus != null) {
            throw new RametException("--startup-snapshot does not go with --gpu; use \"ramet prepare --gpu-warm\"");
        }
        Map<String, String> labels = new HashMap<>(config.labels());
        labels.putAll(spec.labels());
        return new Blueprint(
                spec.image(),
                image.id(),
                over(defaults, asked, arguments),
                asked.workingDirectory().isEmpty(),
                spec.stopping().signal() == 0
                        ? stopSignal(config, arguments.getFirst())
                        : spec.stopping().signal(),
                spec.stopping().timeout(),
                health,
                labels,
                resources.cpus(),
                resources.memoryMib(),
                resources.limits(),
                resources.memory(),
                spec.caching(),
                backends,
                spec.network(),
                spec.mounts(),
                spec.restoreHook(),
                spec.tuning(),
                gpus);
    }

    /** As in Podman, systemd gets the signal that it takes for "halt": SIGTERM would only restart it. */
    private static int stopSignal(ImageConfig config, String program) {
        if (!config.stopSignal().isEmpty()) {
            return Signals.parse(config.stopSignal());
        }
        return SYSTEMD.matcher(program).matches() ? SIGRTMIN_PLUS_3 : Signals.TERM;
    }

    /** A relative path starts at the working directory. */
    static String inContainer(VmRecord vm, String path) {
        return path.startsWith("/") ? path : vm.blueprint().process().workingDirectory() + "/" + path;
    }

    public static VmSpec.Resources resources(VmSpec.Resources asked, VmSettings settings) {
        int cpus = asked.cpus() == 0 ? settings.cpus() : asked.cpus();
        int memory = asked.memoryMib() == 0 ? settings.memory_mib() : asked.memoryMib();
        if (cpus < 1 || cpus > MAX_CPUS) {
            throw new RametException("a VM has from 1 to " + MAX_CPUS + " processors, not " + cpus);
        }
        if (memory < MIN_MEMORY_MIB || memory > MAX_MEMORY_MIB) {
            throw new RametException(
                    "a VM has from " + MIN_MEMORY_MIB + " MiB to 1 TiB of memory, not " + memory + " MiB");
        }
        if (asked.memory().hugePages() && memory % 2 != 0) {
            throw new RametException("a VM in huge pages has an even number of MiB, not " + memory);
        }
        Optional.ofNullable(asked.memory().balloonMib()).ifPresent(target -> BalloonDevice.requireRoom(target, memory));
        return new VmSpec.Resources(cpus, memory, asked.limits(), asked.memory(), asked.gpus());
    }

    /** The main command as it is started. The host name is added only now, since each clone has its own. */
    static ProcessSpec main(VmRecord vm) {
        ProcessSpec main = vm.blueprint().process();
        return over(withHostname(main, vm), main, main.arguments());
    }

    /** Another command, with the main one's settings where it has none. */
    static ProcessSpec exec(VmRecord vm, ProcessSpec asked, Vm.Place place) {
        if (asked.arguments().isEmpty()) {
            throw new RametException("no command was given");
        }
        ProcessSpec defaults = place == Vm.Place.VM
                ? new ProcessSpec(List.of(), List.of(DEFAULT_PATH), "/", "", null, false, true)
                : vm.blueprint().process();
        return over(withHostname(defaults, vm), asked, asked.arguments());
    }

    private static ProcessSpec withHostname(ProcessSpec process, VmRecord vm) {
        return new ProcessSpec(
                process.arguments(),
                concat(List.of("HOSTNAME=" + vm.hostname()), process.environment()),
                process.workingDirectory(),
                process.user(),
                process.terminal(),
                process.input(),
                process.privileged());
    }

    static ProcessSpec over(ProcessSpec defaults, ProcessSpec asked, List<String> arguments) {
        if (!asked.workingDirectory().isEmpty() && !asked.workingDirectory().startsWith("/")) {
            throw new RametException(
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
