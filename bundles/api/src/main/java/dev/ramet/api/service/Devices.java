package dev.ramet.api.service;

import dev.ramet.api.Progress;
import dev.ramet.api.device.DeviceInfo;
import dev.ramet.api.host.Finding;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** The devices of this host, whichever home holds them. */
@ProviderType
public interface Devices {
    /** If there is none, a notice says why, and how to get one. */
    List<DeviceInfo> list(Progress progress);

    DeviceInfo scrub(String address, Progress progress);

    /** Makes the driver disk for a guest profile, as the first run with a GPU would. */
    Finding prepareDriver(String profile, Progress progress);

    /** Whether any could be leased, as far as the settings and the host go. */
    boolean isAvailable();
}
