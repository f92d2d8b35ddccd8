package dev.ramet.api.device;

import dev.ramet.api.hypervisor.PciDevice;
import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/** Holds devices while their VM starts. By the time it is closed, the VM holds their locks too, or has failed. */
@ConsumerType
public interface DeviceLease extends AutoCloseable {
    List<PciDevice> devices();

    @Override
    void close();
}
