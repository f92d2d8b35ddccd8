package dev.ramet.commands.internal.cluster;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.service.ClusterRoles;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "In a pod: pass requests to the HTTP API and E2B's on to the nodes of a cluster.",
        footer =
                "  ramet cluster gateway --service ramet-sandboxes --node-tls /etc/ramet/node --tls /etc/ramet/gateway")
public final class ClusterGateway implements Verb {
    @Mixin
    private RoleOptions role = new RoleOptions();

    @Option(
            names = "--tls",
            paramLabel = "DIR",
            required = true,
            description = "Has the tls.crt and tls.key that clients see.")
    private String tls = "";

    @Override
    public @Nullable Object call(Invocation invocation) {
        ClusterRoles.Place place = role.place(invocation, tls);
        role.serve(
                invocation.client(),
                List.of("cluster", "gateway", "--tls=" + tls),
                () -> invocation.services().loadClusterRoles().gateway(place));
        return null;
    }
}
