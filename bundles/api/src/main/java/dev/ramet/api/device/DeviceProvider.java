package dev.ramet.api.device;

import dev.ramet.api.Plugin;
import dev.ramet.api.Progress;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.PciDevice;
import dev.ramet.api.hypervisor.PciSlots;
import java.nio.file.Path;
import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A plug-in that lends devices of the host to VMs, one at a time. It is not told who holds what: a device is held for as long
 * as its {@link PciDevice#lock} is, so nothing is left to give back after a crash. Methods block.
 */
@ConsumerType
public interface DeviceProvider extends Plugin {
    /** Empty if the host cannot pass any through. */
    List<DeviceInfo> list();

    /** What a new VM needs to take its devices. Like {@link #driver}, it works while the provider is not available. */
    PciSlots slots();

    /** A squashfs for this guest, named by its content and made first if need be. docs/gpu.md says what it holds. */
    Path driver(Guest guest, Progress progress);

    /** Refuses what could never be leased, before Ramet does any long work. */
    void check(List<WantedDevice> wanted);

    /** All or none, in the order asked for, with nothing on them of an earlier tenant. The holder is for people to read. */
    DeviceLease lease(List<WantedDevice> wanted, String holder, Scrubber scrubber, Progress progress);

    /** Called in the background once its VMM has ended. The call is lost if the daemon ends first. */
    void released(String address, Scrubber scrubber);

    /** Scrubs it whatever its state, unless it is leased. Throws if that fails. */
    DeviceInfo scrub(String address, Scrubber scrubber, Progress progress);
}
