package dev.ramet.api.hypervisor;

import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.api.memory.MemorySource;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.osgi.annotation.versioning.ConsumerType;

/** The ability of a {@link Hypervisor} to take and restore snapshots. */
@ConsumerType
public interface Snapshotting {
    /** The name of the guest's memory among the files of a snapshot. It is exactly as long as that memory. */
    String MEMORY_FILE = "memory";

    /** The kinds of memory that it can take from the registered {@link MemorySource}s. */
    Set<Class<? extends MemoryBacking>> memoryBackings();

    /** Memory modes that are built into the VMM, best first. They hide registered ones of the same name. */
    default List<MemorySource> ownMemorySources() {
        return List.of();
    }

    /** Writes a paused VM's memory and devices as files into {@code target}. The VM can run on afterwards. */
    void save(MachineSpec spec, long pid, Path target);

    /**
     * Prepares the folder, which holds the saved files read-only, for a restore. The image may be another file than the
     * one that the guest booted with, and smaller; the guest reads only what is there.
     */
    Vmm restore(MachineSpec spec, MemoryBacking memory);

    /** Once that VMM is started: loads the saved state and lets the guest run. */
    void load(MachineSpec spec, long pid, MemoryBacking memory);
}
