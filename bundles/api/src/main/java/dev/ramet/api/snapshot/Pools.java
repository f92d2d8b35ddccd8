package dev.ramet.api.snapshot;

import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** VMs that are made ahead of their requests. {@link Snapshots#clone} and a new VM's start use them by themselves. */
@ProviderType
public interface Pools {
    /**
     * Keeps clones of a snapshot warmed and paused, also after a restart, and returns once they are. A count of zero
     * ends the pool. After a failure the pool is as it was.
     */
    void set(String snapshot, PoolSpec spec);

    List<PoolInfo> list();

    /** Ends all that Ramet has made ahead unasked. */
    void prune();
}
