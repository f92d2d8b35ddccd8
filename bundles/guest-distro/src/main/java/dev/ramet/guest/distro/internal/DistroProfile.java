package dev.ramet.guest.distro.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.guest.GuestProfile;
import dev.ramet.support.Digests;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.metatype.annotations.Designate;

/** The guest profile {@code distro}. */
@Component(configurationPid = "ramet.guest.distro")
@Designate(ocd = DistroSettings.class)
public final class DistroProfile implements GuestProfile {
    /** The first spares the boot its tests of every cipher. The others end chores that would wake an idle guest. */
private static final List<String> BOOT_ARGUMENTS = List.of("cryptomgr.notests", "nowatchdog", "psi=0", "sysctl.vm.compaction_proactiveness=0", "sysctl.vm.stat_interval=30");

    private record Choice(KernelSource source, List<String> bootArguments) {}

    private final Home home;
    private final GuestCache cache;
    private final KernelUnpacker kernelUnpacker;
    private final InitramfsBuilder initramfsBuilder;
    private volatile Choice choice;

    @Activate
    public DistroProfile(@Reference Home home, DistroSettings settings) {
        this.home = home;
        cache = new GuestCache(home.cache().resolve("guest-distro"));
        kernelUnpacker = new KernelUnpacker(cache);
        initramfsBuilder = new InitramfsBuilder(cache, home.libexec().resolve("ramet-agent"));
        choice = choose(home, settings);
    }

    @Modified
    void modified(DistroSettings settings) {
        choice = choose(home, settings);
    }

    @Override
    public String name() {
        return "distro";
    }

    @Override
    public Availability availability() {
        return initramfsBuilder.availability().and(choice.source()::availability);
    }

    @Override
    public Guest prepare(Progress progress) {
        Choice current = choice;
        initramfsBuilder.availability().and(current.source()::availability).require();
        try {
            Kernel kernel = kernelUnpacker.prepare(current.source(), progress);
            String initramfs = initramfsBuilder.prepare(kernel, progress);
            return new Guest(
                    cache.blob(kernel.vmlinux()),
                    cache.blob(initramfs),
                    current.bootArguments(),
                    kernel.release(),
                    Digests.of((kernel.vmlinux() + "\n" + initramfs).getBytes(UTF_8)));
        } catch (IOException e) {
            throw RametException.cannot("prepare the guest", e);
        }
    }

    private static Choice choose(Home home, DistroSettings settings) {
        Optional<Path> kernel = path(home, settings.kernel());
        Optional<Path> modules = path(home, settings.modules());
        KernelSource source = kernel.isPresent() || modules.isPresent()
                ? new ConfiguredKernel(kernel, modules)
                : DebianKernel.forThisHost().orElseGet(HostKernel::running);
        Stream<String> added = Arrays.stream(settings.boot_arguments()).filter(argument -> !argument.isBlank());
        return new Choice(source, Stream.concat(BOOT_ARGUMENTS.stream(), added).toList());
    }

    private static Optional<Path> path(Home home, String setting) {
        return setting.isBlank() ? Optional.empty() : Optional.of(home.state().resolve(setting));
    }
}
