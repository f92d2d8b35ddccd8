package dev.ramet.api.service;

import dev.ramet.api.network.Destination;
import dev.ramet.api.network.SecretInfo;
import dev.ramet.api.network.SecretUse;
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

    /**
     * Refuses secrets that cannot stand in for those of a snapshot. A clone's programs hold their placeholders and their trust
     * already, so only the secret behind a variable can change, and only to one for the same host.
     */
    void requireReplacements(List<SecretUse> had, List<SecretUse> asked);

    /** In name order. */
    List<SecretInfo> list();

    /** From now on, requests with its placeholder are refused. */
    void remove(String name);
}
