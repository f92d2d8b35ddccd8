package dev.ramet.http.internal.tenant;

import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.group.Lease;
import dev.ramet.api.network.Egress;
import dev.ramet.api.service.Vms;
import dev.ramet.api.snapshot.CloneSpec;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.Terms;
import dev.ramet.support.Undo;
import dev.ramet.support.service.Tenant;
import dev.ramet.support.service.TokenSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The tenant that has the whole home. A limited one does its work through this, once it has checked it. */
record Owner(Vms allVms, Snapshots allSnapshots, BooleanSupplier tokenHolds) implements Tenant {
    static final String ID = "owner";

    @Override
    public String id() {
        return ID;
    }

    @Override
    public Optional<TokenSpec> limits() {
        return Optional.empty();
    }

    @Override
    public boolean isValid() {
        return tokenHolds.getAsBoolean();
    }

    @Override
    public List<Vm> vms() {
        return allVms.list();
    }

    @Override
    public Vm vm(String nameOrId) {
        return allVms.get(nameOrId);
    }

    @Override
    public boolean owns(Map<String, String> labels) {
        return true;
    }

    @Override
    public Term termOf(@Nullable Duration timeToLive) {
        return Terms.of(new Lease(timeToLive, 0));
    }

    @Override
    public Vm run(VmSpec spec, Term term, Caller caller) {
        return run(spec.withLabels(Labels.of(ID, spec.labels())), term, caller, _ -> {});
    }

    /** The check sees the VM before it starts, and may refuse it. */
    Vm run(VmSpec spec, Term term, Caller caller, Consumer<VmInfo> check) {
        Vm vm = allVms.create(spec, caller);
        try (Undo undo = new Undo()) {
            undo.add(() -> vm.forceRemove(Duration.ZERO, true));
            check.accept(vm.info());
            vm.setTerm(term);
            vm.start(caller.progress());
            undo.keep();
            return vm;
        }
    }

    @Override
    public List<Vm> clone(String snapshot, CloneSpec spec) {
        return allSnapshots.clone(snapshot, spec.withLabels(Labels.of(ID, spec.labels())));
    }

    @Override
    public List<Vm> fork(Vm source, CloneSpec spec) {
        return allSnapshots.fork(source, spec.withLabels(Labels.of(ID, spec.labels())));
    }

    @Override
    public Vm reset(Vm vm, @Nullable String snapshot) {
        return allSnapshots.reset(vm, snapshot);
    }

    @Override
    public void setEgress(Vm vm, Egress egress) {
        vm.setEgress(egress);
    }

    @Override
    public void requireDisk() {
        // It has no quota.
    }

    @Override
    public List<SnapshotInfo> snapshots() {
        return allSnapshots.list().stream()
                .filter(one -> one.origin() == SnapshotInfo.Origin.USER)
                .toList();
    }

    @Override
    public Optional<SnapshotInfo> findSnapshot(String name) {
        try {
            return Optional.of(allSnapshots.get(name));
        } catch (RametException e) {
            // An image's name is often no valid name for a snapshot.
            if (e.kind() == RametException.Kind.NOT_FOUND || e.kind() == RametException.Kind.INVALID) {
                return Optional.empty();
            }
            throw e;
        }
    }

    @Override
    public SnapshotInfo snapshot(Vm source, @Nullable String tag) {
        return allSnapshots.create(source, tag);
    }

    @Override
    public void removeSnapshot(String name, boolean force) {
        allSnapshots.remove(name, force);
    }
}
