package dev.ramet.core.internal.vm;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.core.internal.host.Engine;
import dev.ramet.core.internal.host.HostCpu;
import dev.ramet.support.Digests;
import dev.ramet.support.Json;
import dev.ramet.support.RawText;
import java.util.List;
import java.util.Optional;

/** What a new VM must have in common with the one whose snapshot it starts from. */
record CacheKeys(VmRecord vm, Starter.Plan plan, long diskBytes, int cards) {
    /** A guest that has booted, and has mounted an empty disk. It has been told nothing of its image or command. */
    String booted() {
        Blueprint blueprint = vm.blueprint();
        Engine engine = plan.engine();
        Guest guest = plan.guest();
        boolean kvm = engine.accelerator() == Accelerator.KVM;
        return digest(List.of(
                blueprint.backends(),
                blueprint.cpus(),
                blueprint.memoryMib(),
                blueprint.memory().balloonMib() == null
                        ? blueprint.memory()
                        : blueprint.memory().withBalloon(0),
                blueprint.limits().rates(),
                diskBytes,
                guest.digest(),
                guest.bootArguments(),
                engine.accelerator(),
                engine.hypervisor().fingerprint(),
                kvm ? HostCpu.get() : "",
                cards,
                blueprint.shape().mounts(),
                blueprint.slots(),
                Optional.ofNullable(plan.driver())
                        .map(disk -> "" + disk.getFileName())
                        .orElse("")));
    }

    /** One whose workload has become healthy, and so holds all that it was given. */
    String healthy() {
        Blueprint blueprint = vm.blueprint();
        return digest(List.of(
                booted(),
                blueprint.imageId(),
                blueprint.process(),
                blueprint.makeDirectory(),
                blueprint.mounts(),
                blueprint.network(),
                blueprint.tuning(),
                blueprint.memory(),
                requireNonNull(blueprint.health()),
                vm.hostname().equals(Names.shortId(vm.id())) ? "" : vm.hostname()));
    }

    private static String digest(List<Object> parts) {
        return Digests.hex(
                Digests.of(RawText.encode(Json.MAPPER.valueToTree(parts).toString())));
    }
}
