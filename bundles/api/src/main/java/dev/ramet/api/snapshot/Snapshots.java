package dev.ramet.api.snapshot;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Vm;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** This home's snapshots. Methods block, and throw {@link RametException} on failure, leaving nothing behind. */
@ProviderType
public interface Snapshots {
    /** Snapshots a running or paused VM, which carries on as it was. A null tag gives a generated name. */
    SnapshotInfo create(Vm source, @Nullable String tag);

    /** Throws if a snapshot could not get this name, for callers with long work to do before they take it. */
    void requireFree(String name);

    /** Oldest first. */
    List<SnapshotInfo> list();

    SnapshotInfo get(String name);

    /** Reads every file again, and throws if one differs from its digest. */
    void verify(String name);

    /** Refused while it has clones, unless forced. Clones and child snapshots keep the files they need. */
    void remove(String name, boolean force);

    /** Returns once every clone's workload runs and its ports accept connections. All start, or none remains. */
    List<Vm> clone(String name, CloneSpec spec);

    /** Snapshots and clones in one step. */
    List<Vm> fork(Vm source, CloneSpec spec);
}
