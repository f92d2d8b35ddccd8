package dev.ramet.api.service;

import dev.ramet.api.network.Destination;
import dev.ramet.api.network.SecretInfo;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/** Values that the host puts into guests' HTTPS requests in place of a placeholder. No method gives one back. */
@ProviderType
public interface Secrets {
    /**
     * Running VMs use a replaced one from their next request on.
     *
     * @param hosts empty to keep those of the secret that is replaced
     */
    SecretInfo create(String name, String value, List<Destination> hosts, boolean replace);

    SecretInfo get(String name);

    /** In name order. */
    List<SecretInfo> list();

    /** From now on, requests with its placeholder are refused. */
    void remove(String name);
}
