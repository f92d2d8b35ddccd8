package dev.ramet.topology.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.exact.ExactMachines;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.group.GroupSnapshotInfo;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.support.Undo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Groups' snapshots. Each is a record, and an ordinary snapshot for each member. */
record GroupSnapshots(Records<CutRecord> records, Snapshots snapshots, ExactMachines machines) {
    CutRecord get(String tag) {
        return records.find(tag)
                .filter(CutRecord::complete)
                .orElseThrow(() -> RametException.notFound(
                        "there is no group snapshot \"" + tag + "\"; \"ramet group ls --snapshots\" lists them"));
    }

    CutRecord take(GroupRecord group, String tag, Parts parts) {
        if (group.status() == GroupInfo.Status.UPDATING) {
            throw RametException.conflict("the last \"ramet up\" of " + group.name() + " was cut short; run it again");
        }
        Map<Layout.Member, Vm> running = new LinkedHashMap<>();
        for (Layout.Member member : group.layout().members()) {
            String name = Layout.vmName(group.name(), member.service());
            Vm vm = parts.vmOf(group, member)
                    .orElseThrow(() ->
                            RametException.conflict("the VM " + name + " has been removed, so the group is not whole"));
            VmInfo info = vm.info();
            if (info.pid() != null) {
                running.put(withAddresses(member, group, info), vm);
            } else if (info.status() == VmInfo.Status.RESTARTING) {
                throw RametException.conflict("the VM " + info.name() + " is restarting; try again once it runs");
            } else if (!Objects.equals(info.exitCode(), 0)) {
                throw RametException.conflict(
                        "the VM %1$s is not running, and did not end with status 0; \"ramet start %1$s\" boots it"
                                .formatted(info.name()));
            }
        }
        CutRecord cut = CutRecord.begin(tag, group.name(), group.layout().withMembers(List.copyOf(running.keySet())));
        Map<String, Vm> sources = new HashMap<>();
        running.forEach((member, vm) -> sources.put(cut.partOf(member.service()), vm));
        return add(cut, () -> snapshots.createTogether(sources));
    }

    /** A copy keeps the addresses that the member was given as it started. */
    private static Layout.Member withAddresses(Layout.Member member, GroupRecord group, VmInfo vm) {
        return member.at(member.joins().stream()
                .map(join -> vm.addresses().stream()
                        .filter(own -> own.network().equals(group.networkName(join.network())))
                        .map(own -> new NetworkSpec.Join(join.network(), Subnet.parse(own.address())))
                        .findFirst()
                        .orElse(join))
                .toList());
    }

    CutRecord add(CutRecord cut, Runnable makeParts) {
        return records.holding(cut.name(), () -> {
            requireFree(cut.name());
            // An exact machine's snapshot would hide this one from export and removal.
            if (machines.has(cut.name())) {
                throw taken(cut.name());
            }
            cut.parts().forEach(snapshots::requireFree);
            try (Undo undo = new Undo()) {
                records.put(cut.name(), cut);
                undo.add(() -> discard(cut));
                makeParts.run();
                CutRecord complete = records.put(cut.name(), cut.completed());
                undo.keep();
                return complete;
            }
        });
    }

    void requireFree(String tag) {
        if (records.find(Layout.requireName(tag))
                .filter(cut -> !partsOf(cut).isEmpty())
                .isPresent()) {
            throw taken(tag);
        }
    }

    private static RametException taken(String tag) {
        return RametException.conflict(
                "the group snapshot %1$s exists; choose another tag, or \"ramet snapshot rm %1$s\"".formatted(tag));
    }

    void requireRestorable(CutRecord cut, String memoryMode) {
        cut.parts().forEach(part -> snapshots.requireRestorable(part, memoryMode));
    }

    void discard(CutRecord cut) {
        records.put(cut.name(), new CutRecord(cut.name(), cut.id(), cut.group(), cut.created(), cut.layout(), false));
        partsOf(cut).forEach(part -> snapshots.remove(part.name(), true));
        records.delete(cut.name());
    }

    /** One whose parts have all been removed by themselves is gone too. */
    List<GroupSnapshotInfo> list() {
        return records.list().stream()
                .filter(cut -> cut.complete() && !partsOf(cut).isEmpty())
                .map(this::describe)
                .toList();
    }

    GroupSnapshotInfo describe(CutRecord cut) {
        return new GroupSnapshotInfo(
                cut.name(),
                cut.group(),
                cut.created(),
                cut.layout().members().stream().map(Layout.Member::service).toList(),
                partsOf(cut).stream().mapToLong(SnapshotInfo::diskBytes).sum());
    }

    void sweep() {
        records.list()
                .forEach(cut -> records.hold(
                        cut.name(),
                        () -> records.find(cut.name())
                                .filter(now -> !now.complete() || partsOf(now).isEmpty())
                                .ifPresent(this::discard)));
    }

    private List<SnapshotInfo> partsOf(CutRecord cut) {
        List<SnapshotInfo> found = new ArrayList<>();
        for (String part : cut.parts()) {
            try {
                found.add(snapshots.get(part));
            } catch (RametException e) {
                // It has been removed, or was never made.
            }
        }
        return found;
    }
}
