package dev.ramet.commands.internal.cluster;

import dev.ramet.api.Caller;
import dev.ramet.api.snapshot.PoolSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Services;
import dev.ramet.commands.internal.verb.Values;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.service.ClusterRoles;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        description = "In a pod: run sandboxes for a cluster's gateways, and on SIGTERM hand them to other nodes.",
        footer =
                "  ramet cluster node --service ramet-sandboxes --node-tls /etc/ramet/node --pod \"$HOSTNAME\" --memory 16g")
public final class ClusterNode implements Verb {
    @Mixin
    private RoleOptions role = new RoleOptions();

    @Option(names = "--pod", paramLabel = "NAME", required = true, description = "The name of this pod.")
    private String pod = "";

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            required = true,
            converter = Values.Mebibytes.class,
            description = "Of all its VMs together.")
    private Integer memoryMib = 0;

    @Option(names = "--image", paramLabel = "NAME=IMAGE", description = "A template to pull first.")
    private Map<String, String> images = new TreeMap<>();

    @Option(
            names = "--snapshot",
            paramLabel = "NAME=REFERENCE",
            description = "A template to pull first, which is a snapshot.")
    private Map<String, String> snapshots = new TreeMap<>();

    @Option(
            names = "--pool",
            paramLabel = "N",
            description = "Clones of each such snapshot to keep ready (default: 0).")
    private int pool;

    @Override
    public @Nullable Object call(Invocation invocation) {
        ClusterRoles.Place place = role.place(invocation, "");
        Services services = invocation.services();
        Caller caller = invocation.caller();
        images.forEach((name, image) ->
                services.images().tag(services.images().resolve(image, caller).id(), name));
        snapshots.forEach((name, reference) -> {
            // An earlier container of this pod may have it already.
            if (services.tenants().owner().findSnapshot(name).isEmpty()) {
                services.snapshots().pull(reference, name, caller);
            }
            services.snapshots().requireRestorable(name, VmSpec.Backends.AUTO);
            services.pools().set(name, PoolSpec.of(pool));
        });
        role.serve(
                invocation.client(),
                List.of("cluster", "node", "--pod=" + pod, "--memory=" + memoryMib + "m"),
                () -> services.loadClusterRoles().node(place, pod, memoryMib, invocation.quietCaller()));
        return null;
    }
}
