package dev.ramet.http.internal.v1;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import dev.ramet.api.RametException;
import dev.ramet.api.network.Destination;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.SecretUse;
import dev.ramet.api.snapshot.CloneSpec;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.syntax.HealthSyntax;
import dev.ramet.support.syntax.MountSyntax;
import dev.ramet.support.syntax.PortSyntax;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The schema {@code NewVm}, and the spec that it stands for. */
record NewVm(
        @Nullable String image,
        @Nullable String snapshot,
        @Nullable String name,
        Map<String, String> labels,
        Map<String, String> environment,
        List<String> ports,
        @Nullable String egress,
        List<String> allow,
        List<String> secrets,
        @Nullable Integer ttlSeconds,
        @Nullable Integer ownerPid,
        @JsonProperty("wait") boolean awaitsHealth,
        List<String> command,
        @JsonSetter(nulls = Nulls.SET) @Nullable List<String> entrypoint,
        @Nullable String workingDirectory,
        @Nullable String user,
        @Nullable Integer cpus,
        @Nullable Integer memoryMib,
        List<String> mounts,
        @Nullable String healthCommand,
        @Nullable String hypervisor) {
    private static final int MAX_CPUS = 1024;
    private static final int MAX_MEMORY_MIB = 1 << 24;
    private static final int MAX_LIST_ITEMS = 64;

    VmSpec toSpec(PortSyntax.Chooser chooser) {
        ProcessSpec process = ProcessSpec.of(command)
                .withEnvironment(Bodies.variables(environment))
                .withWorkingDirectory(requireNonNullElse(workingDirectory, ""))
                .withUser(requireNonNullElse(user, ""));
        VmSpec spec = VmSpec.of(Bodies.required("image or snapshot", image), process);
        return spec.with()
                .name(requireNonNullElse(name, ""))
                .ports(publishedPorts(chooser))
                .mounts(few("mounts", mounts)
                        .map(text -> MountSyntax.shareOrVolume(text, NewVm::share, MountSpec.Volume::named))
                        .toList())
                .network(spec.network().withEgress(policy().orElse(Egress.OPEN)).withSecrets(secretUses()))
                .workload(spec.workload()
                        .withEntrypoint(entrypoint)
                        .withHealth(
                                healthCommand == null ? null : HealthSyntax.test(List.of("CMD-SHELL", healthCommand))))
                .machine(spec.machine()
                        .withCpus(Bodies.within("cpus", cpus, 1, MAX_CPUS, 0))
                        .withMemoryMib(Bodies.within(
                                "memory_mib", memoryMib, VmSpec.Machine.MIN_MEMORY_MIB, MAX_MEMORY_MIB, 0))
                        .withBackends(VmSpec.Backends.DEFAULTS.withHypervisor(
                                requireNonNullElse(hypervisor, VmSpec.Backends.AUTO))))
                .build();
    }

    CloneSpec toCloneSpec(PortSyntax.Chooser chooser) {
        if (!command.isEmpty()
                || !mounts.isEmpty()
                || Stream.of(image, entrypoint, workingDirectory, user, cpus, memoryMib, healthCommand, hypervisor)
                        .anyMatch(Objects::nonNull)) {
            throw RametException.invalid(
                    "a clone has its snapshot's image, command, user, size, mounts, health check and hypervisor; leave those out");
        }
        return CloneSpec.of(1)
                .withName(name)
                .withPorts(publishedPorts(chooser))
                .withEnvironment(Bodies.variables(environment))
                .withEgress(policy().orElse(null))
                .withSecrets(secretUses());
    }

    private List<SecretUse> secretUses() {
        return few("secrets", secrets).map(SecretUse::parse).toList();
    }

    Optional<Egress> policy() {
        return Egress.asked(egress, allow.stream().map(Destination::parse).toList());
    }

    private List<PublishedPort> publishedPorts(PortSyntax.Chooser chooser) {
        return few("ports", ports)
                .flatMap(text -> PortSyntax.parse(text, chooser).stream())
                .toList();
    }

    private static Stream<String> few(String field, List<String> items) {
        Bodies.within("the number of " + field, items.size(), 0, MAX_LIST_ITEMS);
        return items.stream();
    }

    private static MountSpec share(String source, String target) {
        if (!source.startsWith("/")) {
            throw RametException.invalid("the host's path " + source + " must be absolute");
        }
        return MountSpec.Share.of(source, target);
    }
}
