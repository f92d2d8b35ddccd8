package dev.ramet.core.internal.snapshot;

import dev.ramet.api.RametException;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Quota;
import dev.ramet.api.vm.SecuritySpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.model.ResolvedSpec;
import java.lang.reflect.RecordComponent;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a VM's spec as a request for a clone, whose workload runs already and cannot be given other settings. Each field of each
 * section must be unset or as the snapshot has it, so a new field is checked without being named here.
 */
final class CloneRequests {
    /** These sections are compared field by field. Any other value, such as an egress policy, counts only as a whole. */
    private static final Set<Class<?>> SECTIONS = Set.of(
            VmSpec.class,
            VmSpec.Machine.class,
            VmSpec.Backends.class,
            VmSpec.Workload.class,
            ProcessSpec.class,
            SecuritySpec.class,
            NetworkSpec.class);

    private static final VmSpec UNSET = VmSpec.of("", ProcessSpec.of(List.of()));

    private CloneRequests() {}

    static ResolvedSpec apply(VmSpec asked, Manifest manifest) {
        ResolvedSpec snapshot = manifest.resolved();
        VmSpec had = snapshot.spec();
        NetworkSpec network = asked.network();
        // It may join other networks, but its guest has the interfaces that its source had.
        boolean fits = network.joins().isEmpty()
                || network.cardCount() == had.network().cardCount();
        List<String> different = Stream.concat(
                        differences(withoutWhatIsMet(asked, had), had, UNSET),
                        Stream.ofNullable(fits ? null : "number of networks"))
                .toList();
        if (!different.isEmpty()) {
            throw RametException.invalid(
                    "a clone of %s carries on as its source ran, and cannot be given other settings: %s"
                            .formatted(manifest.name(), String.join(", ", different)));
        }
        VmSpec.Lifecycle wanted = asked.lifecycle();
        VmSpec clone = had.with()
                .name(asked.name())
                .hostname(asked.hostname())
                .annotations(asked.annotations())
                // The daemon runs the check, so the guest need not know.
                .workload(had.workload()
                        .withHealth(healthOf(
                                asked.workload().health(), had.workload().health())))
                .network(
                        network.joins().isEmpty()
                                ? had.network()
                                : had.network()
                                        .withJoins(network.joins())
                                        .withOwnCard(network.ownCard())
                                        .withAliases(network.aliases())
                                        .withResolver(had.network()
                                                .resolver()
                                                .withLinks(network.resolver().links())))
                .lifecycle(wanted.withCaching(had.lifecycle().caching())
                        .withStopSignal(
                                wanted.stopSignal() == 0 ? had.lifecycle().stopSignal() : wanted.stopSignal())
                        .withStopTimeout(
                                wanted.stopTimeout() == null ? had.lifecycle().stopTimeout() : wanted.stopTimeout()))
                .build();
        return snapshot.withSpec(clone).adding(asked.labels(), List.of());
    }

    /** Unsets the fields that a clone may choose freely, and those that the snapshot satisfies without being equal to them. */
    private static VmSpec withoutWhatIsMet(VmSpec asked, VmSpec had) {
        VmSpec.Backends backends = asked.machine().backends();
        return asked.with()
                .image("")
                .name("")
                .hostname("")
                .labels(Map.of())
                .annotations(Map.of())
                .ports(List.of())
                .lifecycle(UNSET.lifecycle())
                .machine(asked.machine()
                        .withBackends(backends.withOptions(unlessAmong(
                                backends.options(), had.machine().backends().options()))))
                .security(asked.security()
                        .withQuota(withoutWhatIsMet(asked.security().quota(), had)))
                .workload(withoutWhatIsMet(asked.workload(), had.workload()))
                .mounts(unlessAmong(
                        asked.mounts(),
                        had.mounts().stream()
                                .map(mount -> mount instanceof MountSpec.Volume volume ? volume.withFolder("") : mount)
                                .toList()))
                .network(withoutWhatIsMet(asked.network(), had.network()))
                .build();
    }

    private static VmSpec.Workload withoutWhatIsMet(VmSpec.Workload asked, VmSpec.Workload had) {
        ProcessSpec process = asked.process();
        List<String> command = Stream.concat(
                        Stream.ofNullable(asked.entrypoint()).flatMap(List::stream), process.arguments().stream())
                .toList();
        boolean endsWithIt =
                Collections.indexOfSubList(had.process().arguments().reversed(), command.reversed()) == 0;

        return asked.withEntrypoint(null)
                .withHealth(null)
                .withProcess(process.withArguments(endsWithIt ? List.of() : command)
                        .withEnvironment(
                                unlessAmong(process.environment(), had.process().environment()))
                        .withTerminal(had.process().terminal() == null ? process.terminal() : null));
    }

    /** A limit is also met by a machine of that size. */
    private static Quota withoutWhatIsMet(Quota asked, VmSpec had) {
        Quota met = had.security()
                .quota()
                .or(new Quota(
                        (long) had.machine().memoryMib() << 20, had.machine().cpus() * 1000, 0));
        return asked.or(met).equals(met) ? Quota.NONE : asked;
    }

    /** The snapshot's check stands in for an image's. */
    private static @Nullable HealthSpec healthOf(@Nullable HealthSpec asked, @Nullable HealthSpec had) {
        if (asked == null || (asked.kind() != HealthSpec.Kind.NONE && asked.isMetBy(had))) {
            return had;
        }
        return asked.kind() == HealthSpec.Kind.IMAGE && had != null
                ? asked.withKind(had.kind()).withCheck(had.check())
                : asked.over(null);
    }

    /** A proxy's login is its source's. */
    private static NetworkSpec withoutWhatIsMet(NetworkSpec asked, NetworkSpec had) {
        return asked.withJoins(List.of())
                .withOwnCard(true)
                .withAliases(List.of())
                .withProxies(List.of())
                .withResolver(asked.resolver().withLinks(Map.of()))
                .withForwardLocalhost(unlessAmong(asked.forwardLocalhost(), had.forwardLocalhost()));
    }

    private static <T> List<T> unlessAmong(List<T> asked, List<T> had) {
        return Set.copyOf(had).containsAll(asked) ? List.of() : asked;
    }

    /** The names of the fields that are set, and differ. */
    private static Stream<String> differences(Object asked, Object had, Object unset) {
        return Stream.of(asked.getClass().getRecordComponents()).flatMap(field -> {
            Object value = read(field, asked);
            if (Objects.equals(value, read(field, unset)) || Objects.equals(value, read(field, had))) {
                return Stream.empty();
            }
            return SECTIONS.contains(field.getType())
                    ? differences(value, read(field, had), read(field, unset))
                    : Stream.of(field.getName().replaceAll("[A-Z]", " $0").toLowerCase(Locale.ROOT));
        });
    }

    private static Object read(RecordComponent field, Object section) {
        try {
            return field.getAccessor().invoke(section);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("the sections of a spec are public records", e);
        }
    }
}
