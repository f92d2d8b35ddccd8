package dev.ramet.api.hypervisor;

import dev.ramet.api.memory.MemoryBacking;
import java.nio.file.Path;
import org.osgi.annotation.versioning.ConsumerType;

/** The ability of a {@link Hypervisor} to take and restore snapshots. */
@ConsumerType
public interface Snapshotting {
    /** The name of the guest's memory among the files of a snapshot. */
    String MEMORY_FILE = "memory";

    /** Writes a paused VM's memory and devices as files into {@code target}. The VM can run on afterwards. */
    void save(MachineSpec spec, long pid, Path target);

    /** Prepares the folder, which holds the saved files read-only, for a restore. */
    Vmm restore(MachineSpec spec, MemoryBacking memory);

    /** Once that VMM is started: loads the saved state and lets the guest run. */
    void load(MachineSpec spec);
}
