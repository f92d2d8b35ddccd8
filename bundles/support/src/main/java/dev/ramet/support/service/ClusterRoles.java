package dev.ramet.support.service;

import dev.ramet.api.Caller;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.osgi.annotation.versioning.ProviderType;

/** What a daemon in a pod can be in a service of sandboxes. Registered by the optional bundle {@code kubernetes}. */
@ProviderType
public interface ClusterRoles {
    /**
     * Where a daemon stands.
     *
     * @param service the name that all its pods share, and that begins the names of its leases
     * @param port on which its gateways and nodes all listen
     * @param nodeCertificate the one that its nodes show, and the only one that is trusted
     * @param tls what this daemon shows
     * @param log takes a line for each thing that an operator should know of
     */
    record Place(
            String apiServer,
            String service,
            int port,
            Path nodeCertificate,
            HttpServers.Tls tls,
            Consumer<String> log) {}

    /** A role that has been taken up. Closing it ends it at once. */
    interface Role extends AutoCloseable {
        /** Returns once the pod can end with no loss. */
        void drain();

        @Override
        void close();
    }

    /** Runs sandboxes that have up to this much memory together. */
    Role node(Place place, String pod, int memoryMib, Caller caller);

    /** Passes requests to the nodes. */
    Role gateway(Place place);
}
