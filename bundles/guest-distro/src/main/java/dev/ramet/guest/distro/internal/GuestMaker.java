package dev.ramet.guest.distro.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.Architecture;
import dev.ramet.api.Availability;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.support.Digests;
import dev.ramet.support.GuestKit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Makes a profile's guest from a kernel and the agent, in a cache folder of that profile's own. */
final class GuestMaker {
    private final GuestKit kit;
    private final GuestCache cache;
    private final KernelUnpacker kernelUnpacker;
    private final InitramfsBuilder initramfsBuilder;

    /** A profile's settings, resolved. */
    record Choice(KernelSource source, List<String> bootArguments) {
        /** The first spares the boot its tests of every cipher. The others end tasks that would wake an idle guest. */
        private static final List<String> OWN_ARGUMENTS = List.of(
                "cryptomgr.notests",
                "nowatchdog",
                "psi=0",
                "init_on_alloc=1",
                "sysctl.vm.compaction_proactiveness=0",
                "sysctl.vm.stat_interval=30");
    }

    GuestMaker(GuestKit kit, String profile) {
        this.kit = kit;
        cache = new GuestCache(kit.home().cache().resolve("guest-" + profile));
        kernelUnpacker = new KernelUnpacker(cache, kit.architecture());
        initramfsBuilder = new InitramfsBuilder(cache, kit);
    }

    /** A setting that names a file; a relative one starts at the home. */
    Optional<Path> path(String setting) {
        return setting.isBlank()
                ? Optional.empty()
                : Optional.of(kit.home().state().resolve(setting));
    }

    Choice choice(KernelSource source, String[] addedArguments) {
        // Only of this kernel is it known that an export can find its freed memory. Any other zeroes that itself.
        boolean isScrubbable = source instanceof DebianKernel && kit.architecture() == Architecture.AMD64;
        return new Choice(
                source,
                Stream.of(
                                Choice.OWN_ARGUMENTS.stream(),
                                Stream.of("init_on_free=1").filter(_ -> !isScrubbable),
                                Stream.of(addedArguments).filter(argument -> !argument.isBlank()))
                        .flatMap(part -> part)
                        .toList());
    }

    GuestKit kit() {
        return kit;
    }

    GuestCache cache() {
        return cache;
    }

    Availability availability(Choice choice) {
        return initramfsBuilder.availability().and(choice.source()::availability);
    }

    /** False while it has a kernel to compile. */
    boolean isQuickToPrepare(Choice choice) {
        try {
            return !(choice.source() instanceof BuiltKernel)
                    || (availability(choice) instanceof Availability.Available && kernelUnpacker.has(choice.source()));
        } catch (IOException e) {
            return false;
        }
    }

    Guest prepare(Choice choice, Progress progress) {
        availability(choice).require();
        try {
            return assemble(kernelUnpacker.prepare(choice.source(), progress), Optional.empty(), choice, progress);
        } catch (IOException e) {
            throw RametException.cannot("prepare the guest", e);
        }
    }

    /** The kernel and the system are in the cache. */
    Guest assemble(Kernel kernel, Optional<String> system, Choice choice, Progress progress) throws IOException {
        String initramfs = initramfsBuilder.prepare(kernel, progress);
        Map<String, List<Path>> modules = new HashMap<>();
        kernel.onDemand()
                .forEach((type, needed) -> modules.put(
                        type,
                        needed.stream()
                                .map(module -> cache.blob(module.digest()))
                                .toList()));
        return new Guest(
                cache.blob(kernel.vmlinux()),
                cache.blob(initramfs),
                choice.bootArguments(),
                kernel.release(),
                Digests.of((kernel.vmlinux() + "\n" + initramfs + system.orElse("")).getBytes(UTF_8)),
                system.map(cache::blob).orElse(null),
                modules);
    }
}
