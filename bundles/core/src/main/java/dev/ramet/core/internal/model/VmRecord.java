package dev.ramet.core.internal.model;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Cards;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.network.Destination;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.SecretUse;
import dev.ramet.api.network.VmInterface;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.vm.HealthLog;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.Digests;
import dev.ramet.support.RawText;
import dev.ramet.support.StoredFormat;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that is stored about a VM.
 *
 * @param origin null unless it is a clone
 * @param foreground whether a client is attached, without which the workload must end
 * @param lastExit when the run before the latest ended
 * @param restarts how often its restart policy has started it since a user last did
 */
@RecordBuilder
public record VmRecord(
        String id,
        Instant created,
        ResolvedSpec resolved,
        @Nullable Origin origin,
        Term term,
        VmState state,
        Disk disk,
        Boot boot,
        boolean foreground,
        Plugged plugged,
        HealthLog healthLog,
        @Nullable Instant lastExit,
        int restarts)
        implements VmRecordBuilder.With {
    public static final String FILE = "vm.json";
    public static final StoredFormat<VmRecord> FORMAT =
            new StoredFormat<>("VM record", VmRecord.class, true, List.of(FormatOne::upgradeVm));

    public VmRecord {
        Stream.of(id, created, resolved, term, state, disk, boot, plugged, healthLog)
                .forEach(Objects::requireNonNull);
    }

    /** The id tells a snapshot from a later one of the same name. */
    public record Origin(String snapshot, String snapshotId, boolean diskOnly) {}

    /** A new VM, with no disk yet. Names that the spec leaves open follow from the stem and the id. */
    public static VmRecord of(String id, String stem, ResolvedSpec resolved, Boot planned) {
        ResolvedSpec named =
                resolved.change(spec -> spec.withName(spec.name().isEmpty() ? Names.generate(stem, id) : spec.name())
                        .withHostname(spec.hostname().isEmpty() ? Names.shortId(id) : spec.hostname()));
        return new VmRecord(
                id,
                Instant.now(),
                named,
                null,
                Term.UNLIMITED,
                new VmState.Created(),
                new Disk(0, List.of()),
                planned,
                false,
                Plugged.NOTHING,
                HealthLog.EMPTY,
                null,
                0);
    }

    public VmSpec spec() {
        return resolved.spec();
    }

    public String name() {
        return spec().name();
    }

    public String hostname() {
        return spec().hostname();
    }

    public boolean removeOnExit() {
        return spec().lifecycle().removeOnExit();
    }

    public VmRecord changeSpec(UnaryOperator<VmSpec> edit) {
        return withResolved(resolved.change(edit));
    }

    /** Refuses an event that its state does not allow. */
    public Transitions.Transition on(LifecycleEvent event) {
        try {
            return Transitions.next(
                    state,
                    event,
                    new Transitions.AfterExit(
                            removeOnExit() && !foreground, spec().lifecycle().restart(), restarts));
        } catch (RametException e) {
            throw new RametException("the VM " + name() + " " + e.getMessage(), e);
        }
    }

    /** With what its last run has left cleared away. */
    public VmRecord forNextRun(Boot planned) {
        VmState.Outcome outcome = state.outcome();
        return with().boot(planned)
                .healthLog(new HealthLog(0, healthLog.probes()))
                .lastExit(outcome == null || boot.started() == null ? lastExit : outcome.time())
                .build();
    }

    /** The spec's, with the names of the anonymous volumes that are made for this VM. Those follow from its id. */
    public List<MountSpec> namedMounts() {
        return resolved.mounts().stream()
                .map(mount -> mount.makesVolume() && origin == null
                        ? mount.at(Digests.hex(Digests.of(RawText.encode(id + mount.target()))), mount.target())
                        : mount)
                .toList();
    }

    /** Whether it is a clone with memory whose workload has yet to run. */
    public boolean awaitsRestore() {
        return origin != null && boot.pid() == null && boot.memoryMode() != null;
    }

    /** Whether whatever machine its folder holds was made ahead, and has nothing of its own. */
    public boolean mayHaveSpare() {
        return state instanceof VmState.Created
                && (origin == null ? resolved.lifecycle().caching() != VmSpec.Caching.NONE : awaitsRestore());
    }

    /** A stand-in that boots from this VM's disk, with no workload, ports or devices. It is never stored. */
    public VmRecord forMaintenance(List<MountSpec> mounts) {
        return with().resolved(
                        resolved.idle().change(spec -> spec.withMounts(mounts).withPorts(List.of())))
                .state(new VmState.Exited(null, VmState.Outcome.now(0, null)))
                .plugged(Plugged.NOTHING)
                .build();
    }

    /** Whether it has an interface on that network, from which it has been disconnected. Null stands for the one on none. */
    public boolean hasLeft(@Nullable String network) {
        return boot.interfaces().stream().anyMatch(nic -> Objects.equals(nic.network(), network))
                && !resolved.isOn(network);
    }

    /** Whether its machine has other interfaces than its spec would give it. */
    public boolean isRewired() {
        return state.hasVmm()
                && (boot.carriedInterfaces() > 0 || boot.interfaces().stream().anyMatch(nic -> hasLeft(nic.network())));
    }

    public String machineId() {
        return id.substring(id.length() - 32);
    }

    public MachineSpec machine(Path folder) {
        VmSpec.Machine machine = resolved.machine();
        return new MachineSpec(
                folder,
                boot.accelerator(),
                machine.cpus(),
                machine.memoryMib(),
                ImageFiles.LOWEST,
                disk,
                new Cards(boot.mac() == null ? 0 : resolved.network().cardCount(), null),
                machine.limits().rates(),
                machine.memory(),
                new Drives(folder, resolved.mounts()).all(),
                resolved.slots(),
                machine.nested(),
                machine.guestCpu());
    }

    public VmInfo info() {
        VmState.Outcome outcome = state.hasVmm() ? null : state.outcome();
        NetworkSpec network = resolved.network();
        return new VmInfo(
                name(),
                id,
                state.hasVmm() ? boot.pid() : null,
                state.status(),
                state.hasVmm() ? state.health() : null,
                outcome == null ? null : outcome.exitCode(),
                outcome == null ? null : outcome.error(),
                outcome != null && outcome.outOfMemory(),
                restarts,
                spec().image(),
                resolved.imageId(),
                resolved.process().arguments(),
                origin == null ? null : origin.snapshot(),
                origin == null ? null : origin.snapshotId(),
                resolved.backends().hypervisor(),
                boot.accelerator(),
                resolved.machine().guestArchitecture(),
                network.ownCard()
                        ? resolved.backends().network()
                        : network.joins().getFirst().network(),
                boot.memoryMode(),
                resolved.machine().cpus(),
                resolved.memoryMib(),
                created,
                boot.started(),
                outcome == null ? null : outcome.time(),
                term.expires(),
                spec().labels(),
                state.hasVmm() ? boot.ports() : List.of(),
                state.hasVmm()
                        ? boot.addresses().stream()
                                .filter(own -> !hasLeft(own.network()))
                                .toList()
                        : List.of(),
                network.egress().policy(),
                network.egress().allowed().stream().map(Destination::toString).toList(),
                network.secrets().stream().map(SecretUse::toString).toList(),
                namedMounts(),
                state.hasVmm() ? plugged.addresses() : List.of());
    }

    public List<VmInterface> connectedInterfaces() {
        return boot.interfaces().stream().filter(nic -> !hasLeft(nic.network())).toList();
    }

    public boolean hasNeverRun() {
        return boot.started() == null && lastExit == null;
    }
}
