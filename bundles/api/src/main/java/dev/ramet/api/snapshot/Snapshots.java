package dev.ramet.api.snapshot;

import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.memory.PageServerInfo;
import dev.ramet.api.memory.PageServers;
import dev.ramet.api.memory.ServeOptions;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.GpuSpec;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** This home's snapshots. Methods block, and throw {@link RametException} on failure, leaving nothing behind. */
@ProviderType
public interface Snapshots {
    /** Snapshots a running or paused VM, which carries on as it was. A null tag gives a generated name. */
    default SnapshotInfo create(Vm source, @Nullable String tag) {
        return create(source, tag, SnapshotInfo.Kind.DIFF);
    }

    /** Where a diff is asked for but cannot be had or trusted, the snapshot is a full one. */
    default SnapshotInfo create(Vm source, @Nullable String tag, SnapshotInfo.Kind kind) {
        return create(source, tag, kind, false);
    }

    /** With {@code gpuWarm}, as if the source had been made with {@link GpuSpec#warm}. */
    SnapshotInfo create(Vm source, @Nullable String tag, SnapshotInfo.Kind kind, boolean gpuWarm);

    /** A snapshot that is removed when the term is over, even if it has clones, and by the next daemon if none runs then. */
    SnapshotInfo createForTerm(Vm source, @Nullable String tag, Term term);

    /** Snapshots VMs, given by their tags, as one cut: none runs again before all have stopped. All are taken, or none. */
    List<SnapshotInfo> createTogether(Map<String, Vm> sources);

    /** Clones the snapshots of one cut. No workload runs before every member is on its networks. All start, or none remains. */
    List<Vm> cloneTogether(List<MemberClone> members, String memoryMode);

    /** The same, in place of the VMs that have the members' names. Those go only once every clone has been made. */
    List<Vm> resetTogether(List<MemberClone> members);

    /** Throws if this host, as it is now, cannot restore it. */
    void requireRestorable(String name, String memoryMode);

    /** What any host must have to restore it. */
    HostNeeds needs(String name);

    /** Throws if a snapshot could not get this name, for callers with long work to do before they take it. */
    void requireFree(String name);

    /** Oldest first. */
    List<SnapshotInfo> list();

    /** The same, with space that several share counted only for the oldest of them. */
    List<SnapshotInfo> listCountingSharedOnce();

    SnapshotInfo get(String name);

    SnapshotWorkload workload(String name);

    /** Of every snapshot, by name. */
    Map<String, Lineage> lineages();

    /** What its clones inherit. */
    VmSpec spec(String name);

    /** Reads every file again, and throws if one differs from its digest. */
    void verify(String name);

    /** Refused while it has clones, unless forced. Clones and child snapshots keep the files they need; its pool ends. */
    void remove(String name, boolean force);

    /** Removes those of the chosen snapshots that have no clones and no pool, and returns their names. */
    List<String> prune(Predicate<SnapshotInfo> chosen);

    /** Returns once every clone's workload runs and its ports accept connections. All start, or none remains. */
    List<Vm> clone(String name, CloneSpec spec);

    /** One clone, with its workload's output attached. It is removed when the workload ends or the attachment is closed. */
    Attached cloneAttached(String name, CloneSpec spec);

    /**
     * One clone that waits for {@link Vm#start}, with the spec's names, labels, ports and named networks. Its log begins with its source's. The spec's image
     * is not read, and it is refused if it asks for anything else that differs from the snapshot.
     */
    Vm createClone(String name, VmSpec spec);

    /**
     * Replaces a VM by a clone with its names, labels, ports and networks. Its volumes and the host's folders stay as they are, and
     * the clone has copies. A null name stands for the snapshot that it was cloned from.
     */
    Vm reset(Vm vm, @Nullable String name);

    CloneTimes cloneTimes();

    /** Snapshots and clones in one step. */
    List<Vm> fork(Vm source, CloneSpec spec);

    /** Keeps the snapshot's page server warm, with these options, on behalf of a process. */
    PageServers.Hold serve(String name, ServeOptions options, long pid);

    List<PageServerInfo> servers();

    /** Writes one compressed file with all that clones need, replacing what has that name. */
    default void exportTo(String name, Path file, Caller caller) {
        exportTo(name, file, ExportOptions.PLAIN, caller);
    }

    void exportTo(String name, Path file, ExportOptions options, Caller caller);

    /** A null tag gives the name that it was exported under. */
    default SnapshotInfo importFrom(Path file, @Nullable String tag, Caller caller) {
        return importFrom(file, tag, ImportOptions.NONE, caller);
    }

    SnapshotInfo importFrom(Path file, @Nullable String tag, ImportOptions options, Caller caller);

    default void push(String name, String reference, Caller caller) {
        push(name, reference, ExportOptions.PLAIN, caller);
    }

    void push(String name, String reference, ExportOptions options, Caller caller);

    default SnapshotInfo pull(String reference, @Nullable String tag, Caller caller) {
        return pull(reference, tag, ImportOptions.NONE, caller);
    }

    SnapshotInfo pull(String reference, @Nullable String tag, ImportOptions options, Caller caller);

    /** A clone in the foreground. */
    record Attached(Vm vm, Attachment workload) {}
}
