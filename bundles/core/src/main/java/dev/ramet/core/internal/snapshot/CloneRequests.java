package dev.ramet.core.internal.snapshot;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.MemoryOptions;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.vm.Limits;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Tuning;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.vm.Blueprint;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads a VM's spec as a request for a clone, whose workload runs already and cannot be given other settings. */
final class CloneRequests {
    private CloneRequests() {}

    static Blueprint apply(VmSpec spec, Manifest manifest) {
        Blueprint had = manifest.blueprint();
        ProcessSpec process = had.process();
        ProcessSpec asked = spec.process();
        VmSpec.Resources size = spec.resources();
        NetworkSpec network = spec.network();
        List<String> command = Stream.concat(
                        Stream.ofNullable(spec.entrypoint()).flatMap(List::stream), asked.arguments().stream())
                .toList();
        List<String> different = Stream.of(
                        unless(
                                Collections.indexOfSubList(process.arguments().reversed(), command.reversed()) == 0,
                                "command"),
                        unless(Set.copyOf(process.environment()).containsAll(asked.environment()), "variables"),
                        unless(asked.user().isEmpty() || asked.user().equals(process.user()), "user"),
                        unless(
                                asked.workingDirectory().isEmpty()
                                        || asked.workingDirectory().equals(process.workingDirectory()),
                                "working directory"),
                        unless(asked.terminal() == null || process.terminal() != null, "terminal"),
                        unless(!asked.input() || process.input(), "input"),
                        unless(!asked.privileged() || process.privileged(), "privileges"),
                        unless(
                                spec.tuning().equals(Tuning.NONE)
                                        || spec.tuning().equals(had.tuning()),
                                "capabilities or sysctls"),
                        unless(size.cpus() == 0 || size.cpus() == had.cpus(), "processors"),
                        unless(size.memoryMib() == 0 || size.memoryMib() == had.memoryMib(), "memory"),
                        unless(size.limits().equals(Limits.NONE), "limits"),
                        unless(!size.gpus().ready(), "GPUs"),
                        unless(had.mounts().containsAll(spec.mounts()), "mounts"),
                        unless(spec.health() == null || spec.health().isMetBy(had.health()), "health check"),
                        unless(allows(spec, had, VmSpec.Backends::network), "network mode"),
                        unless(allows(spec, had, VmSpec.Backends::hypervisor), "hypervisor"),
                        unless(allows(spec, had, VmSpec.Backends::storage), "storage"),
                        unless(allows(spec, had, VmSpec.Backends::profile), "profile"),
                        unless(
                                Set.copyOf(had.backends().options())
                                        .containsAll(spec.backends().options()),
                                "plug-in options"),
                        unless(
                                size.memory().equals(MemoryOptions.PLAIN)
                                        || size.memory().equals(had.memory()),
                                "huge pages or balloon"),
                        unless(
                                spec.restoreHook().isEmpty()
                                        || spec.restoreHook().equals(had.restoreHook()),
                                "restore hook"),
                        unless(
                                network.egress().equals(Egress.OPEN)
                                        || network.egress().equals(had.network().egress()),
                                "egress policy"),
                        unless(
                                Set.copyOf(had.network().forwardLocalhost()).containsAll(network.forwardLocalhost()),
                                "forwarded ports"),
                        unless(
                                network.ipv6().equals(NetworkSpec.Ipv6.NONE)
                                        || network.ipv6().equals(had.network().ipv6()),
                                "IPv6 addresses"),
                        unless(network.standIns().isEmpty(), "stand-ins"),
                        unless(
                                network.joins().isEmpty()
                                        || network.cardCount() == had.network().cardCount(),
                                "number of networks"))
                .flatMap(Optional::stream)
                .toList();
        if (!different.isEmpty()) {
            throw new RametException(
                    "a clone of %s carries on as its source ran, and cannot be given other settings: %s"
                            .formatted(manifest.name(), String.join(", ", different)));
        }
        return had.with(network(network, had.network())).with(spec.stopping()).adding(spec.labels(), List.of());
    }

    private static NetworkSpec network(NetworkSpec asked, NetworkSpec had) {
        return asked.joins().isEmpty()
                ? had
                : new NetworkSpec(
                                asked.ownCard(),
                                asked.joins(),
                                asked.aliases(),
                                had.ipv6(),
                                had.forwardLocalhost(),
                                had.egress())
                        .withProxies(had.proxies());
    }

    private static boolean allows(VmSpec spec, Blueprint had, Function<VmSpec.Backends, String> plugin) {
        String asked = plugin.apply(spec.backends());
        return asked.equals(VmSpec.Backends.AUTO) || asked.equals(plugin.apply(had.backends()));
    }

    private static Optional<String> unless(boolean same, String what) {
        return same ? Optional.empty() : Optional.of(what);
    }
}
