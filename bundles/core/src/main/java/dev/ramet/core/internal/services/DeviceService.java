package dev.ramet.core.internal.services;

import dev.ramet.api.Availability;
import dev.ramet.api.Progress;
import dev.ramet.api.device.DeviceInfo;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.host.Finding;
import dev.ramet.api.service.Devices;
import dev.ramet.core.internal.device.Leases;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.lifecycle.VmFactory;
import java.nio.file.Path;
import java.util.List;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Behind {@code gpu} and {@code setup --gpu}. */
@Component
public final class DeviceService implements Devices {
    private final Backends backends;
    private final Leases leases;
    private final VmFactory scrubber;

    @Activate
    public DeviceService(@Reference Backends backends, @Reference Leases leases, @Reference VmFactory scrubber) {
        this.backends = backends;
        this.leases = leases;
        this.scrubber = scrubber;
    }

    @Override
    public List<DeviceInfo> list(Progress progress) {
        if (leases.best().availability() instanceof Availability.Unavailable(String reason, String fix)) {
            progress.notice(reason + "\nFix: " + fix);
        }
        return backends.devices().ranked().stream()
                .flatMap(provider -> provider.list().stream())
                .toList();
    }

    @Override
    public DeviceInfo scrub(String address, Progress progress) {
        return leases.scrub(address, scrubber, progress);
    }

    @Override
    public Finding prepareDriver(String profile, Progress progress) {
        Guest guest = backends.profiles().choose(profile).prepare(progress);
        Path disk = leases.driver(leases.best().name(), guest, progress);
        return new Finding("GPU driver", Finding.Verdict.OK, disk.toString(), null);
    }

    @Override
    public boolean isAvailable() {
        return backends.devices().ranked().stream()
                .anyMatch(provider -> provider.availability() instanceof Availability.Available);
    }
}
