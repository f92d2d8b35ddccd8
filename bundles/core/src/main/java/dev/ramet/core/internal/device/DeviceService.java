package dev.ramet.core.internal.device;

import dev.ramet.api.Availability;
import dev.ramet.api.Progress;
import dev.ramet.api.device.DeviceInfo;
import dev.ramet.api.device.Devices;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.host.Finding;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.vm.VmRegistry;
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

    @Activate
    public DeviceService(@Reference Backends backends, @Reference VmRegistry vms) {
        this.backends = backends;
        leases = vms.leases();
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
        return leases.scrub(address, progress);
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
