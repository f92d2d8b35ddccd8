package dev.ramet.support.service;

import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.api.process.Program;
import org.osgi.annotation.versioning.ConsumerType;

/** The ability of a {@link Hypervisor} to restore with nothing of Ramet's around it: the baseline for benchmarks. */
@ConsumerType
public interface BareRestoring {
    /** As {@link Snapshotting#restore}, for a VMM that is started directly, inherits nothing and has no network. */
    Program restoreBare(MachineSpec spec, MemoryBacking memory);

    /** Waits until that VMM takes connections, if {@link Snapshotting#load} does not. */
    default void awaitBare(MachineSpec spec) {}
}
