package dev.ramet.core.internal.snapshot;

import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.snapshot.MemberClone;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.launch.CloneClock;
import dev.ramet.core.internal.launch.Recipe;
import dev.ramet.core.internal.launch.Suspension;
import dev.ramet.core.internal.lifecycle.ManagedVm;
import dev.ramet.core.internal.lifecycle.VmRegistry;
import dev.ramet.core.internal.model.Names;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.support.Parallel;
import dev.ramet.support.Rendezvous;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Snapshots and clones VMs that talk to each other. What is on the wire at the cut is lost, and TCP sends it again. */
record Cuts(SnapshotStore store, SnapshotTaker taker, SnapshotFiles files, VmRegistry vms, CloneClock clock) {
    List<Manifest> take(Map<String, ManagedVm> sources) {
        sources.keySet().forEach(store::requireFree);
        Rendezvous stopped = new Rendezvous(sources.size());
        Map<String, Suspension> waiting = new TreeMap<>();
        sources.forEach((name, vm) -> {
            SnapshotTaker.requireParkable(vm.record(), request(name));
            waiting.put(name, new Waiting(vm, stopped));
        });
        Queue<Manifest> taken = new ConcurrentLinkedQueue<>();
        try (ShareCut cut = taker.beginCut(List.copyOf(waiting.values()), SnapshotInfo.Kind.DIFF);
                Undo undo = new Undo()) {
            undo.add(() -> taken.forEach(manifest -> store.remove(manifest.name())));
            Parallel.forEach(
                    List.copyOf(waiting.entrySet()),
                    sources.size(),
                    source -> taken.add(taker.take(source.getValue(), request(source.getKey()), cut)));
            undo.keep();
            return List.copyOf(taken);
        }
    }

    List<Vm> start(List<MemberClone> members, String memoryMode) {
        vms.requireFree(
                members.stream().flatMap(member -> member.ports().stream()).toList());
        return start(members, memoryMode, List.of());
    }

    List<Vm> replace(List<MemberClone> members) {
        return start(
                members,
                VmSpec.Backends.AUTO,
                members.stream().map(member -> vms.get(member.name())).toList());
    }

    /** @param replaced none, or for each member the VM that has its name */
    private List<Vm> start(List<MemberClone> members, String memoryMode, List<Vm> replaced) {
        long asked = System.nanoTime();
        Rendezvous connected = new Rendezvous(members.size());
        try (Undo undo = new Undo()) {
            List<ManagedVm> clones = new ArrayList<>();
            List<Manifest> manifests = new ArrayList<>();
            List<Runnable> starts = new ArrayList<>();
            for (MemberClone member : members) {
                Manifest manifest = store.get(member.snapshot());
                Recipe recipe =
                        recipe(manifest, memoryMode).waitingAt(connected).as(member, members);
                Names.requireValidHostname(member.hostname());
                ManagedVm clone = vms.createClone(
                        resolved(manifest, member).change(spec -> replaced.isEmpty() ? spec : spec.withName("")),
                        recipe.planned(),
                        Cloner.origin(manifest),
                        Term.UNLIMITED,
                        Optional.empty(),
                        recipe.source()::populate);
                undo.add(() -> clone.forceRemove(Duration.ZERO));
                clones.add(clone);
                manifests.add(manifest);
                starts.add(() -> {
                    clone.restore(recipe);
                    clock.note(asked);
                });
            }
            files.views()
                    .share(manifests, clones.stream().map(ManagedVm::folder).toList());
            Parallel.forEach(replaced, members.size(), old -> old.forceRemove(Duration.ZERO, false));
            for (int index = 0; index < replaced.size(); index++) {
                clones.get(index).rename(members.get(index).name());
            }
            Parallel.forEach(starts, starts.size(), Runnable::run);
            undo.keep();
            return List.copyOf(clones);
        } catch (IOException e) {
            throw RametException.cannot("give the copy its shared folders", e);
        }
    }

    Recipe recipe(Manifest manifest, String memoryMode) {
        manifest.requireWorkload();
        manifest.requireNothingParked();
        if (!manifest.hasMemory()) {
            throw RametException.unsupported(
                    "the snapshot " + manifest.name() + " holds only a disk, and so cannot be restored");
        }
        return files.recipe(manifest, VmSpec.Backends.AUTO, memoryMode);
    }

    private static SnapshotTaker.Request request(String name) {
        return new SnapshotTaker.Request(name, SnapshotInfo.Kind.DIFF, SnapshotInfo.Origin.USER);
    }

    private static ResolvedSpec resolved(Manifest manifest, MemberClone member) {
        NetworkSpec had = manifest.resolved().network();
        MemberClone.Place place = member.network();
        if (place.joins().size() != had.joins().size()) {
            throw RametException.invalid("the snapshot %s was on %d networks, not %d"
                    .formatted(
                            manifest.name(), had.joins().size(), place.joins().size()));
        }
        NetworkSpec placed = had.withJoins(place.joins())
                .withAliases(place.aliases())
                .withStandIns(place.standIns())
                .preferring(member.secrets());
        NetworkSpec network = place.closed()
                ? placed.withoutHostPorts().withProxies(List.of()).withEgress(Egress.CLOSED)
                : placed;
        Egress earlier = requireNonNullElse(member.earlierEgress(), network.egress());
        return manifest.resolved()
                .change(spec -> spec.withName(Names.requireValid(member.name()))
                        .withHostname(member.hostname())
                        .withPorts(member.ports())
                        .withNetwork(network.egress().isWithin(earlier) ? network : network.withEgress(earlier)))
                .adding(member.labels(), member.environment());
    }

    /** It stays suspended until the others are too. */
    private record Waiting(Suspension vm, Rendezvous others) implements Suspension {
        @Override
        public VmRecord record() {
            return vm.record();
        }

        @Override
        public Path folder() {
            return vm.folder();
        }

        @Override
        public <T> Captured<T> whileSuspended(Hypervisor hypervisor, boolean freezeDisk, Capture<T> capture)
                throws IOException {
            return vm.whileSuspended(hypervisor, freezeDisk, (record, machine, pid, moveOn) -> {
                others.arriveAndWait();
                return capture.take(record, machine, pid, moveOn);
            });
        }
    }
}
