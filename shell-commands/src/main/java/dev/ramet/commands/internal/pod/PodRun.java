package dev.ramet.commands.internal.pod;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.client.Client;
import dev.ramet.api.group.CopySpec;
import dev.ramet.api.group.Lease;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.snapshot.CloneSpec;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.commands.internal.vm.Relay;
import dev.ramet.support.Cancellation;
import dev.ramet.support.Undo;
import dev.ramet.support.service.PodSnapshots.Fetched;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        description = "Be a clone of a snapshot in a registry, as the command of a pod's container.",
        footer = {
            "  ramet pod run registry.example/team/db:warm",
            "  ramet pod run -p web=8080:80 registry.example/team/shop:kvm registry.example/team/shop:gvisor"
        })
public final class PodRun implements Verb {
    /** Of the VM, or of the group. */
    static final String NAME = "pod";

    @Mixin
    private CloneFlags flags = new CloneFlags();

    @Mixin
    private FetchOptions fetching = new FetchOptions();

    @Parameters(
            paramLabel = "REF",
            arity = "1..*",
            description = "A snapshot of a VM or a group. Of several, the first that this pod can restore is taken.")
    private List<String> references = new ArrayList<>();

    @Override
    public @Nullable Object call(Invocation invocation) {
        clearEarlierRun(invocation);
        for (int index = 0; ; index++) {
            try (Undo afterwards = new Undo()) {
                Runnable workload;
                try {
                    workload = start(fetching.fetch(references.get(index), afterwards, invocation), invocation);
                } catch (RametException e) {
                    Cancellation.rethrowIfCancelled(e);
                    if (index == references.size() - 1) {
                        throw e;
                    }
                    invocation.progress().notice("Passing over " + references.get(index) + ": " + e.getMessage());
                    continue;
                }
                workload.run();
                return null;
            }
        }
    }

    /** A home on a volume outlives the container, whose end took the VMs with it. */
    private static void clearEarlierRun(Invocation invocation) {
        List<VmInfo> earlier = PodVms.in(invocation);
        if (earlier.stream().anyMatch(vm -> vm.pid() != null)) {
            throw RametException.conflict("this home already runs a pod's clone; give each its own RAMET_HOME");
        }
        PodVms.remove(earlier, invocation);
    }

    /** Returns what follows the workload to its end. */
    private Runnable start(Fetched snapshot, Invocation invocation) {
        Map<String, List<PublishedPort>> ports = flags.ports(snapshot, invocation);
        List<String> environment = flags.environment(invocation);
        String main = flags.mainService(snapshot);
        if (snapshot instanceof Fetched.Group group) {
            invocation
                    .services()
                    .groups()
                    .copy(
                            group.tag(),
                            new CopySpec(
                                    1,
                                    NAME,
                                    PublishedPort.LOOPBACK,
                                    environment,
                                    VmSpec.Backends.AUTO,
                                    false,
                                    Map.of(),
                                    new Lease(null, invocation.client().pid()),
                                    List.of(),
                                    ports));
            return () -> new PodGroup(main, invocation).follow(false);
        }
        Snapshots.Attached clone = invocation
                .services()
                .snapshots()
                .cloneAttached(
                        snapshot.tag(),
                        CloneSpec.of(1)
                                .withName(NAME)
                                .withPorts(requireNonNull(ports.get(PodPorts.ONLY_VM)))
                                .withEnvironment(environment));
        return () -> Relay.stoppingWith(clone.vm().spec().lifecycle().stopSignal(), clone.workload())
                .run(clone.vm(), Set.of(Client.Mode.SIGNALS), invocation);
    }
}
