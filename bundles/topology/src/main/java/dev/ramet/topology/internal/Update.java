package dev.ramet.topology.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.group.Lease;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.Vm;
import dev.ramet.support.Terms;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * An {@code up} of a group that exists. Every new VM is made before any old one stops, so a mistake in the file leaves the
 * group running as it was. No volume that held data is ever removed.
 */
record Update(Parts parts, Project project, GroupRecord earlier) {
    GroupRecord run(Startup startup, Lease lease) {
        Term term = Terms.of(lease);
        requireSameProject(term);
        parts.settleSuccessors(earlier);
        Map<String, Vm> vms = new HashMap<>();
        earlier.layout()
                .members()
                .forEach(member -> parts.vmOf(earlier, member).ifPresent(vm -> vms.put(member.service(), vm)));
        Map<String, Vm> made = new HashMap<>();
        GroupRecord group;
        try (Undo undo = new Undo()) {
            group = begin(term.or(earlier.term()), vms.keySet(), undo);
            for (GroupSpec.Service service : project.services()) {
                Vm old = vms.get(service.name());
                if (old == null || !project.isCurrent(old, group, service)) {
                    parts.requireUsualName(group, service.name());
                    Vm vm = project.create(group, service, old);
                    undo.add(() -> vm.remove(true));
                    made.put(service.name(), vm);
                }
            }
            new Handover(
                            parts,
                            made.keySet().stream()
                                    .filter(vms::containsKey)
                                    .map(vms::get)
                                    .map(Vm::info)
                                    .toList())
                    .requirePossible(made.values());
            stopAffected(vms, made.keySet());
            undo.keep();
        }
        made.forEach((service, vm) -> {
            Vm old = vms.put(service, vm);
            if (old != null) {
                old.forceRemove(Duration.ZERO, false);
                vm.rename(Layout.vmName(group.name(), service));
            }
        });
        GroupRecord up = parts.save(group.with(GroupInfo.Status.UP));
        parts.passOnTerm(up);
        startup.run(vms);
        return up;
    }

    private void requireSameProject(Term term) {
        Path directory = earlier.directory();
        boolean isUp = earlier.status() == GroupInfo.Status.UP || earlier.status() == GroupInfo.Status.UPDATING;
        // Without a directory it is a copy, or of 0.1.0, which kept an image's volumes on the VM's own disk.
        if (directory == null || !isUp) {
            throw refusal("exists");
        }
        if (!isSameFolder(directory, project.spec().directory())) {
            throw refusal("exists, and belongs to the project in " + directory);
        }
        if (term.isLimited() && !earlier.term().isLimited()) {
            throw refusal("exists, and was started with no --ttl or --owner, which would remove its volumes");
        }
        for (GroupSpec.Network asked : project.spec().networks()) {
            earlier.layout().network(asked.name()).ifPresent(had -> {
                if (asked.internal() != had.internal()
                        || (asked.subnet() != null && !asked.subnet().equals(had.subnet()))
                        || (asked.gateway() != null && !asked.gateway().equals(had.gateway()))) {
                    throw refusal("has other settings for the network " + asked.name()
                            + ", which cannot change while it is up");
                }
            });
        }
    }

    /** Writes the new record, and makes the new networks. A service that has left the file stays, as in Compose. */
    private GroupRecord begin(Term term, Set<String> present, Undo undo) {
        GroupSpec spec = project.spec();
        Layout asked = new Layout(spec.networks(), project.members());
        List<Layout.Member> orphans = earlier.layout().members().stream()
                .filter(member -> present.contains(member.service())
                        && asked.member(member.service()).isEmpty())
                .toList();
        orphans.forEach(orphan ->
                project.notice("The service %s is no longer in the file; \"ramet rm -f %s\" and another up drop it."
                        .formatted(orphan.service(), Layout.vmName(spec.name(), orphan.service()))));
        List<GroupSpec.Network> added = spec.networks().stream()
                .filter(network -> earlier.layout().network(network.name()).isEmpty())
                .toList();
        parts.requireFree(
                spec.name(),
                asked.members().stream()
                        .filter(member -> !present.contains(member.service()))
                        .toList(),
                added);
        Layout layout = new Layout(
                Stream.concat(earlier.layout().networks().stream(), added.stream())
                        .toList(),
                Stream.concat(asked.members().stream(), orphans.stream()).toList());
        GroupRecord group = parts.save(new GroupRecord(
                earlier.name(),
                earlier.id(),
                GroupInfo.Status.UPDATING,
                earlier.created(),
                new Layout(layout.networks(), earlier.layout().members()),
                spec.volumes(),
                Stream.concat(
                                earlier.madeVolumes().stream().filter(spec.volumes()::contains),
                                project.missingVolumes().stream())
                        .distinct()
                        .toList(),
                null,
                term,
                spec.directory()));
        List<String> newVolumes = project.missingVolumes();
        undo.add(() -> {
            parts.removeUnmounted(newVolumes);
            added.stream()
                    .map(network -> Layout.networkName(spec.name(), network.name()))
                    .filter(parts.networks()::exists)
                    .forEach(network -> parts.networks().remove(network, false));
            parts.save(earlier);
        });
        return parts.save(group.with(
                GroupInfo.Status.UPDATING,
                Addresses.assign(
                        new Layout(parts.makeNetworks(spec.name(), layout.networks()), layout.members()),
                        earlier.layout())));
    }

    /** Each is stopped before those that it depends on. */
    private void stopAffected(Map<String, Vm> vms, Set<String> replaced) {
        for (GroupSpec.Service service : project.services().reversed()) {
            Vm vm = vms.get(service.name());
            boolean changed = replaced.contains(service.name());
            if (vm != null && (changed || !Collections.disjoint(service.restartsWith(), replaced))) {
                project.notice(
                        (changed ? "Recreating " : "Restarting ") + vm.info().name());
                vm.stop(service.stopGrace());
            }
        }
    }

    private RametException refusal(String reason) {
        return RametException.conflict(
                "the group %1$s %2$s; choose another --name, or \"ramet down %1$s\"".formatted(earlier.name(), reason));
    }

    private static boolean isSameFolder(Path one, Path other) {
        try {
            return Files.isSameFile(one, other);
        } catch (IOException e) {
            // The project has been moved.
            return !Files.exists(one);
        }
    }
}
