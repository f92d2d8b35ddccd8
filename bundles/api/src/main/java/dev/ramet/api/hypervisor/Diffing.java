package dev.ramet.api.hypervisor;

import java.nio.file.Path;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * The ability of a {@link Snapshotting} hypervisor to save all but the memory. Ramet then reads what a clone has changed
 * from the VMM's process, where the memory must be private mappings.
 */
@ConsumerType
public interface Diffing {
    /** As {@link Snapshotting#save}, without the memory file. That method may be called next, if the diff fails. */
    void saveDevices(MachineSpec spec, long pid, Path target);
}
