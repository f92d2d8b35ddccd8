package dev.ramet.guest.distro.internal;

import dev.ramet.api.Architecture;
import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.guest.GuestProfile;
import dev.ramet.support.GuestKit;
import java.io.IOException;
import java.util.Optional;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.metatype.annotations.Designate;

/** The guest profile {@code podman}: a Debian system with systemd, in which Podman runs the image. */
@Component(configurationPid = "ramet.guest.podman")
@Designate(ocd = PodmanSettings.class)
public final class PodmanProfile implements GuestProfile {
    private final Home home;
    private final GuestMaker maker;
    private final SystemBuilder builder;
    private volatile PodmanSettings settings;

    @Activate
    public PodmanProfile(@Reference Home home, PodmanSettings settings) {
        this.home = home;
        this.settings = settings;
        maker = new GuestMaker(new GuestKit(home, Architecture.HOST), name());
        builder = new SystemBuilder(maker.cache());
    }

    @Modified
    void modified(PodmanSettings changed) {
        settings = changed;
    }

    @Override
    public String name() {
        return "podman";
    }

    @Override
    public Availability availability() {
        return maker.availability(choice())
                .and(() -> isQuickToPrepare() ? new Availability.Available() : SystemBuilder.availability());
    }

    @Override
    public boolean isQuickToPrepare() {
        try {
            return builder.has(SystemRecipe.of(home, settings), choice().source());
        } catch (IOException | RametException e) {
            return false;
        }
    }

    @Override
    public Guest prepare(Progress progress) {
        GuestMaker.Choice choice = choice();
        maker.availability(choice).require();
        try {
            SystemBuilder.Built built = builder.prepare(SystemRecipe.of(home, settings), choice.source(), progress);
            return maker.assemble(built.kernel(), Optional.of(built.system()), choice, progress);
        } catch (IOException e) {
            throw RametException.cannot("prepare the guest", e);
        }
    }

    private GuestMaker.Choice choice() {
        return maker.choice(new DebianKernel(maker.kit()), settings.boot_arguments());
    }
}
