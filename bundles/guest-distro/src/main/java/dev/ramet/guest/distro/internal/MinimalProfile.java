package dev.ramet.guest.distro.internal;

import dev.ramet.api.Architecture;
import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.guest.GuestProfile;
import dev.ramet.support.GuestKit;
import java.nio.file.Path;
import java.util.Optional;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.metatype.annotations.Designate;

/** The guest profile {@code minimal}: a kernel with only what a container in a microVM needs, built on this host. */
@Component(configurationPid = "ramet.guest.minimal")
@Designate(ocd = MinimalSettings.class)
public final class MinimalProfile implements GuestProfile {
    private static final String TABLE = "guest.minimal";
    private final GuestMaker maker;
    private volatile GuestMaker.Choice choice;

    @Activate
    public MinimalProfile(@Reference Home home, MinimalSettings settings) {
        maker = new GuestMaker(new GuestKit(home, Architecture.HOST), name());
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
        return maker.isQuickToPrepare(choice);
    }

    @Override
    public Guest prepare(Progress progress) {
        return maker.prepare(choice, progress);
    }

    private GuestMaker.Choice choose(MinimalSettings settings) {
        Optional<Path> kernel = maker.path(settings.kernel());
        KernelSource source = kernel.isPresent()
                ? new ConfiguredKernel(TABLE, kernel, Optional.empty())
                : new BuiltKernel(maker, TABLE, maker.path(settings.source()), maker.path(settings.fragment()));
        return maker.choice(source, settings.boot_arguments());
    }
}
