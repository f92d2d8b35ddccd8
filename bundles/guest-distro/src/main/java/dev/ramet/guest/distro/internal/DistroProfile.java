package dev.ramet.guest.distro.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.guest.GuestProfile;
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
public final class DistroProfile implements GuestProfile {
    private final Home home;
    private final GuestMaker maker;
    private volatile GuestMaker.Choice choice;

    @Activate
    public DistroProfile(@Reference Home home, DistroSettings settings) {
        this.home = home;
        maker = new GuestMaker(home, name());
        choice = choose(settings);
    }

    @Modified
    void modified(DistroSettings settings) {
        choice = choose(settings);
    }

    @Override
    public String name() {
        return "distro";
    }

    @Override
    public Availability availability() {
        return maker.availability(choice);
    }

    @Override
    public Guest prepare(Progress progress) {
        return maker.prepare(choice, progress);
    }

    private GuestMaker.Choice choose(DistroSettings settings) {
        Optional<Path> kernel = GuestMaker.path(home, settings.kernel());
        Optional<Path> modules = GuestMaker.path(home, settings.modules());
        KernelSource source = kernel.isPresent() || modules.isPresent()
                ? new ConfiguredKernel(name(), kernel, modules)
                : DebianKernel.forThisHost().orElseGet(HostKernel::running);
        return GuestMaker.Choice.of(source, settings.boot_arguments());
    }
}
