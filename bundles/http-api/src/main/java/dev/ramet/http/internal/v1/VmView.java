package dev.ramet.http.internal.v1;

import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.Usage;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.service.FirstMade;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The schema {@code Vm}. It has nothing of the host that a limited token may not know. */
record VmView(
        String name,
        String id,
        VmInfo.Status status,
        VmInfo.@Nullable Health health,
        @Nullable Integer exitCode,
        @Nullable String error,
        String image,
        List<String> command,
        @Nullable String snapshot,
        @Nullable String snapshotId,
        String hypervisor,
        Accelerator accelerator,
        int cpus,
        int memoryMib,
        Instant created,
        @Nullable Instant expires,
        Map<String, String> labels,
        List<PublishedPort> ports,
        String egress,
        List<String> allow,
        List<String> secrets,
        @Nullable Used usage) {
    record Used(long cpuMs, long memoryBytes) {}

    static VmView of(Vm vm) {
        return of(vm.info(), null);
    }

    static VmView of(VmInfo vm, @Nullable Usage usage) {
        Map<String, String> labels = new HashMap<>(vm.labels());
        labels.keySet().removeIf(key -> key.startsWith(VmSpec.REQUEST_LABELS));
        FirstMade first = FirstMade.of(vm);
        return new VmView(
                vm.name(),
                first.id(),
                vm.status(),
                vm.health(),
                vm.exitCode(),
                vm.error(),
                vm.image(),
                vm.command(),
                first.snapshot(),
                first.snapshotId(),
                vm.hypervisor(),
                vm.accelerator(),
                vm.cpus(),
                vm.memoryMib(),
                first.created(),
                vm.expires(),
                labels,
                vm.ports(),
                vm.egress(),
                vm.allow(),
                vm.secrets(),
                usage == null ? null : new Used(usage.cpuTime().toMillis(), usage.memoryBytes()));
    }
}
