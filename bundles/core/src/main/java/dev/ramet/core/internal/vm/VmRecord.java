package dev.ramet.core.internal.vm;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.hypervisor.Cards;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.network.Destination;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.api.volume.Mount;
import dev.ramet.core.internal.device.Plugged;
import dev.ramet.core.internal.volume.Drives;
import dev.ramet.support.Digests;
import dev.ramet.support.RawText;
import dev.ramet.support.StoredFormat;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * All that is stored about a VM.
 *
 * @param requestedPorts as asked for; the state has them as published
 * @param origin null unless it is a clone
 */
public record VmRecord(
        String id,
        String name,
        String hostname,
        Instant created,
        Blueprint blueprint,
        List<PublishedPort> requestedPorts,
        boolean removeOnExit,
        @Nullable Origin origin,
        Term term,
        VmState state) {

    public static final String IMAGE_FILE = "image.squashfs";
    public static final String FILE = "vm.json";
    static final StoredFormat<VmRecord> FORMAT = new StoredFormat<>("VM record", VmRecord.class, 1, true);

    public VmRecord {
        requireNonNull(id);
        requireNonNull(name);
        requireNonNull(hostname);
        requireNonNull(created);
        requireNonNull(blueprint);
        requireNonNull(state);
        requestedPorts = List.copyOf(requestedPorts);
        // Absent from older files.
        term = Objects.requireNonNullElse(term, Term.UNLIMITED);
    }

    /** The id tells a snapshot from a later one of the same name. */
    public record Origin(String snapshot, String snapshotId, boolean diskOnly) {}

    VmRecord with(VmState changed) {
        return new VmRecord(
                id, name, hostname, created, blueprint, requestedPorts, removeOnExit, origin, term, changed);
    }

    VmRecord with(Blueprint changed) {
        return new VmRecord(id, name, hostname, created, changed, requestedPorts, removeOnExit, origin, term, state);
    }

    VmRecord with(Term changed) {
        return new VmRecord(
                id, name, hostname, created, blueprint, requestedPorts, removeOnExit, origin, changed, state);
    }

    VmRecord named(String changed) {
        return new VmRecord(
                id, changed, hostname, created, blueprint, requestedPorts, removeOnExit, origin, term, state);
    }

    /** The blueprint's, with the names of the anonymous volumes that are made for this VM. Those follow from its id. */
    List<Mount> namedMounts() {
        return blueprint.mounts().stream()
                .map(mount -> mount.makesVolume() && origin == null
                        ? mount.at(Digests.hex(Digests.of(RawText.encode(id + mount.target()))), mount.target())
                        : mount)
                .toList();
    }

    /** Whether it is a clone with memory whose workload has yet to run. */
    boolean awaitsRestore() {
        return origin != null && state.boot().pid() == null && state.boot().memoryMode() != null;
    }

    /** Whether whatever machine its folder holds was made ahead, and has nothing of its own. */
    boolean mayHaveSpare() {
        return state.status() == VmInfo.Status.CREATED
                && (origin == null ? blueprint.caching() != VmSpec.Caching.NONE : awaitsRestore());
    }

    VmRecord forVisit(List<Mount> mounts) {
        return new VmRecord(
                id,
                name,
                hostname,
                created,
                blueprint.idle().withMounts(mounts),
                List.of(),
                false,
                origin,
                Term.UNLIMITED,
                state.with(VmInfo.Status.EXITED).with(Plugged.NOTHING));
    }

    VmSpec spec() {
        return new VmSpec(
                blueprint.image(),
                name,
                hostname,
                blueprint.labels(),
                List.of(),
                blueprint.process(),
                blueprint.health(),
                blueprint.resources(),
                blueprint.backends(),
                blueprint.network(),
                requestedPorts,
                removeOnExit,
                blueprint.caching(),
                blueprint.mounts(),
                blueprint.restoreHook(),
                blueprint.tuning(),
                new VmSpec.Stopping(blueprint.stopSignal(), blueprint.stopTimeout()));
    }

    String machineId() {
        return id.substring(id.length() - 32);
    }

    public MachineSpec machine(Path folder) {
        return new MachineSpec(
                folder,
                state.boot().accelerator(),
                blueprint.cpus(),
                blueprint.memoryMib(),
                IMAGE_FILE,
                state.disk(),
                new Cards(state.boot().mac() == null ? 0 : blueprint.network().cardCount(), null),
                blueprint.limits().rates(),
                blueprint.memory(),
                new Drives(folder, blueprint.mounts()).all(),
                blueprint.slots());
    }

    VmInfo info() {
        boolean exited = state.status() == VmInfo.Status.EXITED;
        VmState.Outcome outcome = exited ? state.outcome() : null;
        VmState.Boot boot = state.boot();
        NetworkSpec network = blueprint.network();
        return new VmInfo(
                name,
                id,
                state.hasVmm() ? boot.pid() : null,
                state.status(),
                state.hasVmm() ? state.health() : null,
                outcome == null ? null : outcome.exitCode(),
                outcome == null ? null : outcome.error(),
                blueprint.image(),
                blueprint.imageId(),
                blueprint.process().arguments(),
                origin == null ? null : origin.snapshot(),
                blueprint.backends().hypervisor(),
                boot.accelerator(),
                network.ownCard()
                        ? blueprint.backends().network()
                        : network.joins().getFirst().network(),
                boot.memoryMode(),
                blueprint.cpus(),
                blueprint.memoryMib(),
                created,
                boot.started(),
                outcome == null ? null : outcome.time(),
                term.expires(),
                blueprint.labels(),
                state.hasVmm() ? boot.ports() : List.of(),
                state.hasVmm() ? boot.addresses() : List.of(),
                network.egress().deny() ? "deny" : "allow",
                network.egress().allowed().stream().map(Destination::toString).toList(),
                namedMounts(),
                state.hasVmm() ? state.plugged().addresses() : List.of());
    }
}
