package dev.ramet.topology.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.group.GroupSnapshotInfo;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.snapshot.MemberClone;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.Uninterruptible;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Returns a group that is no copy to a snapshot of it: each VM is replaced by a clone, with its name, labels, ports and networks. */
record Rollback(Parts parts, GroupSnapshots cuts) {
    GroupRecord run(GroupRecord group, @Nullable String tag) {
        CutRecord cut = cuts.get(tag != null ? tag : newestOf(group));
        cuts.requireRestorable(cut, VmSpec.Backends.AUTO);
        for (GroupSpec.Network then : cut.layout().networks()) {
            if (group.layout()
                    .network(then.name())
                    .filter(now -> Objects.equals(now.subnet(), then.subnet())
                            && Objects.equals(now.gateway(), then.gateway()))
                    .isEmpty()) {
                throw RametException.conflict(
                        "the network %s of %s is not as the snapshot %s has it; \"ramet group clone\" makes a copy of that"
                                .formatted(then.name(), group.name(), cut.name()));
            }
        }
        List<MemberClone> clones = cut.layout().members().stream()
                .map(member -> cloneOf(group, cut, member))
                .toList();
        Uninterruptible.run(() -> {
            cuts.snapshots().resetTogether(clones);
            parts.passOnTerm(group);
        });
        return group;
    }

    private MemberClone cloneOf(GroupRecord group, CutRecord cut, Layout.Member member) {
        Vm old = group.layout()
                .member(member.service())
                .flatMap(now -> parts.vmOf(group, now))
                .orElseThrow(() ->
                        RametException.conflict("the group %s has no VM of the service %s, which the snapshot %s has"
                                .formatted(group.name(), member.service(), cut.name())));
        VmInfo info = old.info();

        return new MemberClone(
                cut.partOf(member.service()),
                info.name(),
                member.hostname(),
                new MemberClone.Place(
                        member.joinsIn(group::networkName), member.aliasesIn(group::networkName), false, List.of()),
                info.pid() == null ? old.spec().ports() : info.ports(),
                GroupInfo.markingAsReset(info.labels(), info.name()),
                List.of(),
                old.spec().network().secrets(),
                old.spec().network().egress());
    }

    private String newestOf(GroupRecord group) {
        return cuts.list().stream()
                .filter(snapshot -> snapshot.group().equals(group.name())
                        && snapshot.created().isAfter(group.created()))
                .max(Comparator.comparing(GroupSnapshotInfo::created))
                .orElseThrow(() -> RametException.conflict(
                        "the group %1$s is no copy, and has no snapshot to return to; \"ramet group snapshot %1$s\" takes one"
                                .formatted(group.name())))
                .name();
    }
}
