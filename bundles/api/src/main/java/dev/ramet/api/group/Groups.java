package dev.ramet.api.group;

import dev.ramet.api.Caller;
import dev.ramet.api.snapshot.ExportOptions;
import dev.ramet.api.snapshot.ImportOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** This home's groups, with the projects that Docker Compose has started. Methods block, and throw {@link dev.ramet.api.RametException} on failure, leaving nothing behind. */
@ProviderType
public interface Groups {
    /**
     * Starts every service, or none. Of a group that is up already, it replaces the VMs whose spec or image has changed,
     * with their volumes handed on, and starts those that do not run; a failure then leaves the group in place.
     *
     * @param awaitHealth whether to return only once all are healthy
     * @param timeout for each condition
     */
    GroupInfo up(GroupSpec spec, boolean awaitHealth, Duration timeout, Lease lease, Caller caller);

    /** Refuses what {@link #up} would refuse in the spec itself, and returns its services in starting order. It makes nothing. */
    List<GroupSpec.Service> plan(GroupSpec spec);

    /** Removes it with its VMs and networks. A null grace period stands for each service's own. */
    void down(String name, @Nullable Duration grace, boolean withVolumes);

    GroupInfo get(String name);

    /** In name order. */
    List<GroupInfo> list();

    /** Differs whenever the spec, an image, or a mounted file or folder does. It does not depend on names or paths of the host. */
    String digest(GroupSpec spec, Caller caller);

    /** One consistent cut of its VMs. Services that have ended with status 0 are left out. */
    GroupSnapshotInfo snapshot(String name, String tag);

    /** In name order. */
    List<GroupSnapshotInfo> snapshots();

    /** Whether a group's snapshot has this tag, even a damaged one. */
    boolean hasSnapshot(String tag);

    /** Throws if there is no such snapshot, or this host cannot restore it. */
    void requireRestorable(String tag);

    /** Refused while it has copies, unless forced. */
    void removeSnapshot(String tag, boolean force);

    /** Each has networks of its own, with the addresses and names of the source. All start, or none remains. */
    List<GroupInfo> copy(String tag, CopySpec spec);

    /** As {@link #reset(String, String)} with no tag. */
    default GroupInfo reset(String name) {
        return reset(name, null);
    }

    /**
     * Returns a copy to its snapshot, on the same ports and with the same values. Another group's VMs are replaced by clones of a
     * snapshot of it, by default the newest; its volumes and folders stay as they are, and the clones have copies.
     */
    GroupInfo reset(String name, @Nullable String tag);

    default void exportTo(String tag, Path file, Caller caller) {
        exportTo(tag, file, ExportOptions.PLAIN, caller);
    }

    void exportTo(String tag, Path file, ExportOptions options, Caller caller);

    /** A null tag gives the name that it was exported under. */
    default GroupSnapshotInfo importFrom(Path file, @Nullable String tag, Caller caller) {
        return importFrom(file, tag, ImportOptions.NONE, caller);
    }

    GroupSnapshotInfo importFrom(Path file, @Nullable String tag, ImportOptions options, Caller caller);

    default void push(String tag, String reference, Caller caller) {
        push(tag, reference, ExportOptions.PLAIN, caller);
    }

    void push(String tag, String reference, ExportOptions options, Caller caller);

    default GroupSnapshotInfo pull(String reference, @Nullable String tag, Caller caller) {
        return pull(reference, tag, ImportOptions.NONE, caller);
    }

    GroupSnapshotInfo pull(String reference, @Nullable String tag, ImportOptions options, Caller caller);
}
