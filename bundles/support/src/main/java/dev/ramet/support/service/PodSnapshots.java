package dev.ramet.support.service;

import dev.ramet.api.Caller;
import dev.ramet.api.snapshot.ImportOptions;
import dev.ramet.support.Undo;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.osgi.annotation.versioning.ProviderType;

/** Brings a snapshot of any kind from a registry into a pod's home, through a cache that the pods of a node share. */
@ProviderType
public interface PodSnapshots {
    /** Begins the tags of the snapshots that are fetched here. */
    String TAGS = "pod-";

    /** What a reference has turned out to be. */
    sealed interface Fetched {
        String tag();

        /** Of one VM. */
        record Single(String tag) implements Fetched {}

        /** Of a group's VMs. */
        record Group(String tag, List<String> services) implements Fetched {}

        /** Of an exact simulation's machine. */
        record Exact(String tag) implements Fetched {}
    }

    /**
     * What a node's cache holds.
     *
     * @param evicted how many snapshots this call has deleted
     */
    record CacheUsage(int snapshots, int inUse, long bytes, int evicted) {}

    /**
     * The snapshot stays in the home, and in the cache, until {@code afterwards} is closed. One that is decrypted, or of which a signer is
     * demanded, passes the cache by, since every pod of the node can read and write that.
     *
     * @param cache null for none
     */
    Fetched fetch(String reference, @Nullable Path cache, ImportOptions options, Undo afterwards, Caller caller);

    /** Deletes snapshots that no pod uses, the least recently used first, until the cache is no larger than this. */
    CacheUsage trim(Path cache, long maxBytes);
}
