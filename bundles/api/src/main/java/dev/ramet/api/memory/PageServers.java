package dev.ramet.api.memory;

import java.util.List;
import org.osgi.annotation.versioning.ConsumerType;

/** The service of a bundle that serves pages. Front ends reach it through {@code Snapshots}. */
@ConsumerType
public interface PageServers {
    /** Keeps a snapshot's server warm, with these options, until closed. */
    Hold hold(SnapshotMemory snapshot, ServeOptions options, long pid);

    List<PageServerInfo> list();

    /** Closing it leaves the server's clones running. */
    interface Hold extends AutoCloseable {
        /** False once the server's bundle has gone. */
        boolean isKept();

        @Override
        void close();
    }
}
