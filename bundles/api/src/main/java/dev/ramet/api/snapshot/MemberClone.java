package dev.ramet.api.snapshot;

import dev.ramet.api.network.Egress;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.SecretUse;
import dev.ramet.api.network.StandIn;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One of several clones that carry on together, and so takes its source's place on networks like its source's.
 *
 * @param network with as many interfaces as its source had; where an interface's address changes, its connections end
 * @param ports in place of all the snapshot's
 * @param environment entries of the form {@code NAME=VALUE}, which restore hooks and later commands see
 * @param secrets in place of the snapshot's, in each variable that it has
 * @param earlierEgress that of a VM that it replaces, which it keeps unless the snapshot's allows nothing more
 */
public record MemberClone(
        String snapshot,
        String name,
        String hostname,
        Place network,
        List<PublishedPort> ports,
        Map<String, String> labels,
        List<String> environment,
        List<SecretUse> secrets,
        @Nullable Egress earlierEgress) {
    public MemberClone {
        secrets = List.copyOf(secrets);
        ports = List.copyOf(ports);
        labels = Map.copyOf(labels);
        environment = List.copyOf(environment);
    }

    /**
     * Where it stands.
     *
     * @param closed whether all egress is denied, whatever its source was allowed
     */
    public record Place(List<NetworkSpec.Join> joins, List<String> aliases, boolean closed, List<StandIn> standIns) {}
}
