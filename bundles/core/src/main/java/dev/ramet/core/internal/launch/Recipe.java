package dev.ramet.core.internal.launch;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.memory.CloneMemory;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.memory.SnapshotMemory;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.snapshot.MemberClone;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.vm.VmInfo.Health;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.model.Boot;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.support.Rendezvous;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that it takes to restore a VM from a snapshot.
 *
 * @param resolved that of the snapshot, which has no workload if it is a cached boot
 * @param planned what the VM's record will say of this start
 * @param beforeThaw runs once the VM is on its networks
 */
public record Recipe(
        ResolvedSpec resolved,
        Boot planned,
        @Nullable Health health,
        Snapshotting hypervisor,
        MemorySource memory,
        Source source,
        Consumer<Agent> beforeThaw) {
    public Recipe(
            ResolvedSpec resolved,
            Boot planned,
            @Nullable Health health,
            Snapshotting hypervisor,
            MemorySource memory,
            Source source) {
        this(resolved, planned, health, hypervisor, memory, source, _ -> {});
    }
    /** The snapshot's files. */
    public interface Source {
        /** Puts them into a VM's folder, and returns the VM's disk. */
        Disk populate(Path folder);

        SnapshotMemory memory(Path folder);
    }

    Recipe from(ResolvedSpec changed, Source other) {
        return new Recipe(changed, planned, health, hypervisor, memory, other, beforeThaw);
    }

    /** The guest does not hold its egress policy, so each clone can have another. */
    public Recipe withEgress(Egress egress) {
        return from(resolved.withEgress(egress), source);
    }

    public Recipe withHealth(@Nullable Health first) {
        return new Recipe(resolved, planned, first, hypervisor, memory, source, beforeThaw);
    }

    public Recipe waitingAt(Rendezvous others) {
        return new Recipe(resolved, planned, health, hypervisor, memory, source, _ -> others.arriveAndWait());
    }

    /** Its connections to the other members stay open, where both ends keep their addresses. */
    public Recipe as(MemberClone member, List<MemberClone> all) {
        Set<String> networks = fixedJoins(member).map(NetworkSpec.Join::network).collect(Collectors.toSet());
        List<Subnet> peers = all.stream()
                .flatMap(Recipe::fixedJoins)
                .filter(join -> networks.contains(join.network()))
                .map(join -> requireNonNull(join.address()))
                .toList();
        Consumer<Agent> keep = agent -> agent.keepConnectionsTo(peers);
        return new Recipe(resolved, planned, health, hypervisor, memory, source, keep.andThen(beforeThaw));
    }

    private static Stream<NetworkSpec.Join> fixedJoins(MemberClone member) {
        return member.network().joins().stream().filter(join -> join.address() != null);
    }

    StartMethod startMethod(Path folder) {
        return new StartMethod.Restore(
                hypervisor, memory, new CloneMemory(folder, source.memory(folder)), resolved.hasWorkload(), beforeThaw);
    }
}
