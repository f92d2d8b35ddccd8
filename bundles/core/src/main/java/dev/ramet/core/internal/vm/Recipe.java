package dev.ramet.core.internal.vm;

import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.memory.CloneMemory;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.memory.SnapshotMemory;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.vm.VmInfo.Health;
import dev.ramet.support.Rendezvous;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * All that it takes to restore a VM from a snapshot.
 *
 * @param blueprint that of the snapshot, which has no workload if it is a cached boot
 * @param planned what the VM's record will say of this start
 * @param beforeThaw runs once the VM is on its networks
 */
public record Recipe(
        Blueprint blueprint,
        VmState.Boot planned,
        @Nullable Health health,
        Snapshotting hypervisor,
        MemorySource memory,
        Source source,
        Runnable beforeThaw) {
    public Recipe(
            Blueprint blueprint,
            VmState.Boot planned,
            @Nullable Health health,
            Snapshotting hypervisor,
            MemorySource memory,
            Source source) {
        this(blueprint, planned, health, hypervisor, memory, source, () -> {});
    }
    /** The snapshot's files. */
    public interface Source {
        /** Puts them into a VM's folder, and returns the VM's disk. */
        Disk furnish(Path folder);

        SnapshotMemory memory(Path folder);
    }

    Recipe from(Blueprint changed, Source other) {
        return new Recipe(changed, planned, health, hypervisor, memory, other, beforeThaw);
    }

    public Recipe waitingAt(Rendezvous others) {
        return new Recipe(blueprint, planned, health, hypervisor, memory, source, others::arriveAndWait);
    }

    Way way(Path folder) {
        return new Way.Restore(
                hypervisor,
                memory,
                new CloneMemory(folder, source.memory(folder)),
                blueprint.hasWorkload(),
                beforeThaw);
    }
}
