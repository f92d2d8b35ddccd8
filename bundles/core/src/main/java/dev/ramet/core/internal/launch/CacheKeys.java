package dev.ramet.core.internal.launch;

import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.MemoryOptions;
import dev.ramet.api.vm.Limits;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.host.Engine;
import dev.ramet.core.internal.host.HostCpu;
import dev.ramet.core.internal.model.Names;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.support.Digests;
import dev.ramet.support.Json;
import dev.ramet.support.RawText;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a new VM must have in common with the one whose snapshot it starts from. A key is made of whole sections of the spec, less
 * what is known to make no difference, so a new field is part of it without being named here.
 */
record CacheKeys(VmRecord vm, Starter.Plan plan, long diskBytes, int interfaces, boolean stackedImage) {
    /** A guest that has booted, and has mounted an empty disk. It has been told nothing of its image or command. */
    String booted() {
        ResolvedSpec shape = vm.resolved().shape();
        Engine engine = plan.engine();
        return digest(List.of(
                asBooted(shape.machine()),
                shape.mounts(),
                shape.slots(),
                diskBytes,
                interfaces,
                stackedImage,
                plan.guest().digest(),
                plan.guest().bootArguments(),
                engine.accelerator(),
                engine.hypervisor().fingerprint(),
                engine.accelerator() == Accelerator.KVM ? HostCpu.get() : "",
                Optional.ofNullable(plan.driver())
                        .map(disk -> "" + disk.getFileName())
                        .orElse("")));
    }

    /** One whose workload has become healthy, and so holds all that it was given. */
    String healthy() {
        return digest(List.of(booted(), asTheGuestSeesIt(vm)));
    }

    /** The balloon is filled, and the VMM pinned to processors, at each start. */
    private static VmSpec.Machine asBooted(VmSpec.Machine machine) {
        MemoryOptions memory = machine.memory();
        return machine.withMemory(memory.balloonMib() == null ? memory : memory.withBalloon(0))
                .withLimits(new Limits(List.of(), machine.limits().rates()));
    }

    static ResolvedSpec asTheGuestSeesIt(VmRecord vm) {
        return vm.resolved()
                .change(spec -> spec.with()
                        .image("")
                        .name("")
                        .hostname(spec.hostname().equals(Names.shortId(vm.id())) ? "" : spec.hostname())
                        .labels(Map.of())
                        .annotations(Map.of())
                        .ports(List.of())
                        .lifecycle(VmSpec.Lifecycle.DEFAULTS)
                        .build());
    }

    private static String digest(List<Object> parts) {
        return Digests.hex(
                Digests.of(RawText.encode(Json.MAPPER.valueToTree(parts).toString())));
    }
}
