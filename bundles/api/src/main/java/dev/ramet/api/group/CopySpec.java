package dev.ramet.api.group;

import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.SecretUse;
import dev.ramet.api.network.StandIn;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The copies to make of a group's snapshot.
 *
 * @param name null for generated ones; several copies are named {@code NAME-1}, {@code NAME-2} and so on
 * @param hostIp where their ports are published
 * @param environment entries of the form {@code NAME=VALUE}, for restore hooks and later commands
 * @param closed whether all egress is denied
 * @param standIns by service; a reset drops them
 * @param secrets in place of the snapshot's, in each service that has their variable
 * @param ports by service, in place of the snapshot's guest ports on fresh host ports
 */
public record CopySpec(
        int count,
        @Nullable String name,
        String hostIp,
        List<String> environment,
        String memoryMode,
        boolean closed,
        Map<String, List<StandIn>> standIns,
        Lease lease,
        List<SecretUse> secrets,
        Map<String, List<PublishedPort>> ports) {
    public CopySpec {
        environment = List.copyOf(environment);
        secrets = List.copyOf(secrets);
        standIns = Map.copyOf(standIns);
        ports = Map.copyOf(ports);
    }
}
