package dev.ramet.api.device;

import dev.ramet.api.Progress;
import dev.ramet.api.hypervisor.PciDevice;
import dev.ramet.api.vm.VmSpec;
import java.time.Duration;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** Runs VMs for a {@link DeviceProvider}. No user sees them, and they do not outlive a daemon's restart. */
@ProviderType
public interface Scrubber {
    /** Gives the VM these devices, which the caller holds. Throws unless it exits with 0 in time; either way it has ended. */
    void run(VmSpec spec, List<PciDevice> devices, Duration limit, Progress progress);
}
