package dev.ramet.topology.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.group.Lease;
import dev.ramet.api.vm.MountSpec;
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
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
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
        List<Vm> holders;
        Map<String, Vm> dropped = orphansToRemove(vms);
        vms.keySet().removeAll(dropped.keySet());
        GroupRecord group;
        try (Undo undo = new Undo()) {
            group = begin(term.or(earlier.term()), vms.keySet(), undo);
            for (GroupSpec.Service service : project.services()) {
                Vm old = vms.get(service.name());
                boolean sourceReplaced =
                        service.volumesFrom().stream().anyMatch(source -> made.containsKey(source.split(":", 2)[0]));
                if (old == null || sourceReplaced || !project.isCurrent(old, group, service)) {
                    parts.requireUsualName(group, service.name());
                    Map<String, Vm> others = new HashMap<>(vms);
                    others.putAll(made);
                    Vm vm = project.create(group, service, old, others);
                    undo.add(() -> vm.remove(true));
                    made.put(service.name(), vm);
                }
            }
            holders = holdersOfDisks(vms, made);
            Stream<Vm> replaced =
                    made.keySet().stream().filter(vms::containsKey).map(vms::get);
            new Handover(
                            parts,
                            Stream.of(replaced, holders.stream(), dropped.values().stream())
                                    .flatMap(Function.identity())
                                    .map(Vm::info)
                                    .toList())
                    .requirePossible(made.values());
            stopAffected(vms, made.keySet());
            holders.forEach(vm -> stop(vm, "Restarting "));
            dropped.values().forEach(vm -> stop(vm, "Removing "));
            undo.keep();
        }
        dropped.values().forEach(vm -> vm.forceRemove(Duration.ZERO, false));
        made.forEach((service, vm) -> {
            Vm old = vms.put(service, vm);
            if (old != null) {
                old.forceRemove(Duration.ZERO, false);
                vm.rename(Layout.vmName(group.name(), service));
            }
        });
        GroupRecord up = parts.save(group.with(GroupInfo.Status.UP));
        parts.passOnTerm(up);
        // Each finds that a new VM waits for its volume, and shares it.
        holders.forEach(vm -> ServiceHooks.start(vm, project.progress()));
        startup.run(vms);
        return up;
    }

    /** Further replicas of a service go without being asked. */
    private Map<String, Vm> orphansToRemove(Map<String, Vm> vms) {
        GroupSpec spec = project.spec();
        Set<String> wanted =
                spec.services().stream().map(GroupSpec.Service::name).collect(Collectors.toSet());
        Map<String, Vm> orphans = new HashMap<>(vms);
        orphans.entrySet().removeIf(member -> {
            String service = member.getValue().info().labels().getOrDefault(GroupSpec.REPLICA_LABEL, member.getKey());
            return wanted.contains(member.getKey())
                    || spec.leftAlone().contains(service)
                    || !(spec.removeOrphans() || wanted.contains(service));
        });
        return orphans;
    }

    /** The members that stay, and run with a disk that a new VM is to write with them. */
    private List<Vm> holdersOfDisks(Map<String, Vm> vms, Map<String, Vm> made) {
        List<MountSpec> wanted = made.values().stream()
                .flatMap(vm -> vm.info().mounts().stream())
                .filter(mount -> mount instanceof MountSpec.Volume volume
                        && !parts.volumes().get(volume.source()).shared())
                .toList();
        return vms.entrySet().stream()
                .filter(member -> !made.containsKey(member.getKey()))
                .map(Map.Entry::getValue)
                .filter(vm -> vm.info().pid() != null
                        && vm.info().snapshot() == null
                        && vm.info().mounts().stream()
                                .anyMatch(held -> wanted.stream()
                                        .anyMatch(mount -> mount.source().equals(held.source())
                                                && !(mount.readOnly() && held.readOnly()))))
                .toList();
    }

    private void stop(Vm vm, String reason) {
        project.notice(reason + vm.info().name());
        Duration grace = vm.spec().lifecycle().grace();
        ServiceHooks.beforeStop(vm, grace);
        vm.stop(grace);
    }

    private void requireSameProject(Term term) {
        if (earlier.startedByCompose()) {
            throw refusal("was started by docker compose");
        }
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
                if (!Objects.equals(asked.fullName(), had.fullName())
                        || (asked.internal() != had.internal() && !had.external())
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
        orphans.stream()
                .map(Layout.Member::service)
                .filter(service -> !spec.leftAlone().contains(service.replaceFirst("-[0-9]+$", ""))
                        && !spec.leftAlone().contains(service))
                .forEach(service -> project.notice(
                        "The service " + service + " is no longer in the file; --remove-orphans removes it."));
        // The services that are left alone keep theirs.
        List<String> volumes = Stream.concat(
                        spec.volumes().stream(),
                        earlier.volumes().stream().filter(_ -> !spec.leftAlone().isEmpty()))
                .distinct()
                .toList();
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
        List<String> newVolumes = project.missingVolumes();
        GroupRecord group = parts.save(new GroupRecord(
                earlier.name(),
                earlier.id(),
                GroupInfo.Status.UPDATING,
                earlier.created(),
                new Layout(layout.networks(), earlier.layout().members()),
                volumes,
                Stream.concat(earlier.madeVolumes().stream().filter(volumes::contains), newVolumes.stream())
                        .distinct()
                        .toList(),
                null,
                term,
                spec.directory()));
        undo.add(() -> {
            parts.removeUnmounted(newVolumes);
            added.stream()
                    .filter(network -> !network.external())
                    .map(network -> Layout.networkName(spec.name(), network))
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
                stop(vm, changed ? "Recreating " : "Restarting ");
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
