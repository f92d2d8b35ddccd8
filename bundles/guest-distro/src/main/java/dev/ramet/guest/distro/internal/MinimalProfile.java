package dev.ramet.guest.distro.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.guest.GuestProfile;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.metatype.annotations.Designate;

/** The guest profile {@code minimal}: a kernel with only what a container in a microVM needs, built on this host. */
@Component(configurationPid = "ramet.guest.minimal")
@Designate(ocd = MinimalSettings.class)
public final class MinimalProfile implements GuestProfile {
    private static final String OWN_FRAGMENT = "config/minimal-kernel.config";

    private final Home home;
    private final GuestMaker maker;
    private volatile GuestMaker.Choice choice;

    @Activate
    public MinimalProfile(@Reference Home home, MinimalSettings settings) {
        this.home = home;
        maker = new GuestMaker(home, name());
        choice = choose(settings);
    }

    @Modified
    void modified(MinimalSettings settings) {
        choice = choose(settings);
    }

    @Override
    public String name() {
        return "minimal";
    }

    @Override
    public Availability availability() {
        return maker.availability(choice);
    }

    @Override
    public boolean isQuickToPrepare() {
        return maker.hasKernel(choice) || !(choice.source() instanceof BuiltKernel);
    }

    @Override
    public Guest prepare(Progress progress) {
        return maker.prepare(choice, progress);
    }

    private GuestMaker.Choice choose(MinimalSettings settings) {
        Optional<Path> kernel = GuestMaker.path(home, settings.kernel());
        KernelSource source = kernel.isPresent()
                ? new ConfiguredKernel(name(), kernel, Optional.empty())
                : new BuiltKernel(
                        maker.cache(),
                        GuestMaker.path(home, settings.source()),
                        home.libexec().resolveSibling(OWN_FRAGMENT),
                        GuestMaker.path(home, settings.fragment()));
        // This kernel has no type information by which an export could find freed memory, so it zeroes that itself.
        return GuestMaker.Choice.of(
                source,
                Stream.concat(Stream.of("init_on_free=1"), Stream.of(settings.boot_arguments()))
                        .toArray(String[]::new));
    }
}
