package dev.ramet.topology.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.group.CopySpec;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.SecretUse;
import dev.ramet.api.network.StandIn;
import dev.ramet.api.service.Secrets;
import dev.ramet.api.snapshot.MemberClone;
import dev.ramet.api.vm.Vm;
import dev.ramet.support.Parallel;
import dev.ramet.support.Terms;
import dev.ramet.support.Undo;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes copies of a group's snapshot, and returns them to it. */
record Copies(Parts parts, GroupSnapshots cuts, Secrets secrets) {
    private static final int MAX_COUNT = 1000;

    List<GroupRecord> make(String tag, CopySpec spec) {
        if (spec.count() < 1 || spec.count() > MAX_COUNT) {
            throw RametException.invalid("the number of copies must be from 1 to " + MAX_COUNT);
        }
        CutRecord cut = cuts.get(tag);
        cuts.requireRestorable(cut, spec.memoryMode());
        secrets.requireReplacements(secretsOf(cut), spec.secrets());
        Layout layout = cut.layout()
                .withMembers(cut.layout().members().stream()
                        .map(member -> member.with(spec.ports()
                                .getOrDefault(
                                        member.service(),
                                        member.ports().stream()
                                                .map(port -> port.at(spec.hostIp(), 0))
                                                .distinct()
                                                .toList())))
                        .toList());
        List<GroupRecord> planned = IntStream.rangeClosed(1, spec.count())
                .mapToObj(number -> plan(cut, layout, spec, number))
                .toList();
        Map<String, GroupRecord> made = new ConcurrentHashMap<>();
        try (Undo undo = new Undo()) {
            undo.add(() -> Parallel.forEach(
                    List.copyOf(made.values()),
                    4,
                    group -> parts.records()
                            .hold(group.name(), () -> parts.remove(group, Duration.ZERO, Parts.Doomed.MADE_VOLUMES))));
            int atOnce = Math.ceilDiv(
                    2 * Runtime.getRuntime().availableProcessors(),
                    layout.members().size());
            Parallel.forEach(
                    planned,
                    atOnce,
                    group -> parts.records().hold(group.name(), () -> made.put(group.name(), start(group, cut, spec))));
            undo.keep();
        }
        return planned.stream()
                .map(group -> requireNonNull(made.get(group.name())))
                .toList();
    }

    GroupRecord reset(GroupRecord group, @Nullable String tag) {
        GroupRecord.Origin origin = group.origin();
        if (origin == null) {
            return new Rollback(parts, cuts).run(group, tag);
        } else if (tag != null && !tag.equals(origin.snapshot())) {
            throw RametException.invalid(
                    "the copy " + group.name() + " returns only to its own snapshot, " + origin.snapshot());
        }
        CutRecord cut = cuts.get(origin.snapshot());
        if (!cut.id().equals(origin.snapshotId())) {
            throw RametException.conflict(
                    "the snapshot " + cut.name() + " is no longer the one that " + group.name() + " was copied from");
        }
        cuts.requireRestorable(cut, origin.memoryMode());
        group.layout().members().forEach(member -> parts.requireUsualName(group, member.service()));
        Map<String, Egress> policies = new HashMap<>(origin.policies());
        for (Layout.Member member : group.layout().members()) {
            parts.vmOf(group, member)
                    .ifPresent(vm ->
                            policies.put(member.service(), vm.spec().network().egress()));
        }
        GroupRecord resetting = parts.save(group.keepingPolicies(policies).with(GroupInfo.Status.RESETTING));
        parts.removeVms(resetting, Duration.ZERO, true);
        return restore(resetting, cut, Map.of());
    }

    private List<SecretUse> secretsOf(CutRecord cut) {
        return cut.layout().members().stream()
                .flatMap(member -> cuts.snapshots().spec(cut.partOf(member.service())).network().secrets().stream())
                .toList();
    }

    private static GroupRecord plan(CutRecord cut, Layout layout, CopySpec spec, int number) {
        String id = UUID.randomUUID().toString();
        String given = spec.name();
        String name = given == null
                ? cut.name().substring(0, Math.min(cut.name().length(), 39)) + "-" + id.substring(0, 8)
                : spec.count() == 1 ? given : given + "-" + number;
        List<String> environment = Stream.concat(
                        Stream.of("RAMET_GROUP=" + name, "RAMET_COPY=" + number), spec.environment().stream())
                .toList();
        return new GroupRecord(
                name,
                id,
                GroupInfo.Status.STARTING,
                Instant.now(),
                layout,
                List.of(),
                List.of(),
                new GroupRecord.Origin(
                        cut.name(), cut.id(), environment, spec.memoryMode(), spec.closed(), spec.secrets(), Map.of()),
                Terms.of(spec.lease()),
                null);
    }

    private GroupRecord start(GroupRecord group, CutRecord cut, CopySpec spec) {
        try (Undo undo = new Undo()) {
            parts.begin(group, undo);
            GroupRecord up = restore(group, cut, spec.standIns());
            undo.keep();
            return up;
        }
    }

    /** The record then has the ports as they were published, for the next reset. */
    private GroupRecord restore(GroupRecord group, CutRecord cut, Map<String, List<StandIn>> standIns) {
        GroupRecord.Origin origin = requireNonNull(group.origin());
        List<Layout.Member> members = group.layout().members();
        List<Vm> vms = cuts.snapshots()
                .cloneTogether(
                        members.stream()
                                .map(member -> new MemberClone(
                                        cut.partOf(member.service()),
                                        Layout.vmName(group.name(), member.service()),
                                        member.hostname(),
                                        new MemberClone.Place(
                                                member.joinsIn(group::networkName),
                                                member.aliasesIn(group::networkName),
                                                origin.closed(),
                                                standIns.getOrDefault(member.service(), List.of())),
                                        member.ports(),
                                        group.labelsOf(member.service()),
                                        origin.environment(),
                                        origin.secrets(),
                                        origin.policies().get(member.service())))
                                .toList(),
                        origin.memoryMode());
        parts.passOnTerm(group);
        return parts.save(group.with(
                GroupInfo.Status.UP,
                group.layout()
                        .withMembers(IntStream.range(0, members.size())
                                .mapToObj(index -> members.get(index)
                                        .with(vms.get(index).info().ports()))
                                .toList())));
    }
}
