package dev.ramet.guest.distro.internal;

import dev.ramet.api.Architecture;
import dev.ramet.api.Availability;
import dev.ramet.api.CrossArchitecture;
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
import org.osgi.service.component.propertytypes.ServiceRanking;
import org.osgi.service.metatype.annotations.Designate;

/** The guest profile {@code distro}. */
@Component(configurationPid = "ramet.guest.distro")
@Designate(ocd = DistroSettings.class)
@ServiceRanking(100)
public final class DistroProfile implements GuestProfile, CrossArchitecture {
    private final GuestMaker maker;
    private volatile DistroSettings settings;

    @Activate
    public DistroProfile(@Reference Home home, DistroSettings settings) {
        this(new GuestKit(home, Architecture.HOST), settings);
    }

    private DistroProfile(GuestKit kit, DistroSettings settings) {
        maker = new GuestMaker(kit, name());
        this.settings = settings;
    }

    @Modified
    void modified(DistroSettings changed) {
        settings = changed;
    }

    @Override
    public DistroProfile forGuestsOf(Architecture architecture) {
        return new DistroProfile(new GuestKit(maker.kit().home(), architecture), settings);
    }

    @Override
    public String name() {
        return "distro";
    }

    @Override
    public Availability availability() {
        return maker.availability(choice());
    }

    @Override
    public Guest prepare(Progress progress) {
        return maker.prepare(choice(), progress);
    }

    /** A kernel in the settings is one for the host's architecture. */
    private GuestMaker.Choice choice() {
        DistroSettings current = settings;
        Optional<Path> kernel = maker.path(current.kernel());
        Optional<Path> modules = maker.path(current.modules());
        KernelSource source =
                (kernel.isPresent() || modules.isPresent()) && maker.kit().architecture() == Architecture.HOST
                        ? new ConfiguredKernel("guest.distro", kernel, modules)
                        : new DebianKernel(maker.kit());
        return maker.choice(source, current.boot_arguments());
    }
}
