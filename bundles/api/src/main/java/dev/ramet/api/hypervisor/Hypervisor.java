package dev.ramet.api.hypervisor;

import dev.ramet.api.Plugin;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.storage.DiskFormat;
import java.util.Set;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * A plug-in that runs VMs, chosen by {@code --hypervisor}. Ramet starts and ends the VMM's process. The plug-in keeps no
 * state of a VM outside its folder, since it may be replaced, or the daemon restarted, while the VM runs.
 */
@ConsumerType
public interface Hypervisor extends Plugin {
    /** What it might run on. Ramet proves each by booting a guest before relying on it. */
    Set<Accelerator> accelerators();

    Set<DiskFormat> diskFormats();

    /** The VMM's version. A snapshot is restored only by the version that took it. */
    String version();

    /** Changes whenever the VMM's binary does, so that a cached proof is dropped. */
    String fingerprint();

    /** Prepares the folder for a cold boot. */
    Vmm boot(MachineSpec spec, Guest guest);

    /** A handle on a VMM that is running. Does not block. */
    Machine machine(MachineSpec spec, long pid);
}
