package dev.ramet.core.internal.vm;

import dev.ramet.api.memory.SnapshotMemory;
import dev.ramet.api.storage.Disk;
import java.nio.file.Path;
import java.util.Optional;

/** Snapshots that spare a new VM its boot. A key stands for everything that shaped the guest in one. */
public interface StartCache {
    /** One that is whole. */
    interface Entry {
        SnapshotMemory memory(Path folder);

        /** Puts its files into an emptied VM folder, and returns the VM's disk. */
        Disk furnish(Path folder);

        /** It could not be restored. */
        void discard();
    }

    /** The right to build one entry. */
    interface Claim extends AutoCloseable {
        /** A failure is only logged, since the VM is none the worse for it. */
        void store(Suspension source, boolean hasWorkload);

        @Override
        void close();
    }

    Optional<Entry> find(String key);

    /** Empty if another VM is building it. */
    Optional<Claim> claim(String key);

    /** Returns once no VM is building it. */
    void awaitBuilder(String key);
}
