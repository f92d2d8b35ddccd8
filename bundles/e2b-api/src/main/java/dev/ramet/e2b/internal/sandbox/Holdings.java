package dev.ramet.e2b.internal.sandbox;

import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.support.service.Tenant;
import dev.ramet.support.service.Tenants;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/** What a sandbox holds of the home: a VM, a snapshot, or for a moment both. It finds them even once the token has ended. */
final class Holdings {
    private final Tenants tenants;

    Holdings(Tenants tenants) {
        this.tenants = tenants;
    }

    Optional<Tenant> tenant(Sandbox sandbox) {
        return tenants.withId(sandbox.tenant());
    }

    Optional<Vm> vm(Sandbox sandbox) {
        try {
            Tenant tenant = tenant(sandbox).orElseGet(tenants::owner);
            return Optional.of(tenants.owner().vm(sandbox.vm()))
                    .filter(vm -> tenant.owns(vm.spec().labels()));
        } catch (RametException e) {
            if (e.kind() == RametException.Kind.NOT_FOUND) {
                return Optional.empty();
            }
            throw e;
        }
    }

    /** Unless it has exited. */
    Optional<Vm> livingVm(Sandbox sandbox) {
        return vm(sandbox)
                .filter(vm -> Set.of(VmInfo.Status.RUNNING, VmInfo.Status.PAUSED)
                        .contains(vm.info().status()));
    }

    Optional<SnapshotInfo> snapshot(Sandbox sandbox) {
        // Only the tenant knows the ending that its tags get.
        return tenant(sandbox)
                .map(tenant -> tenant.findSnapshot(sandbox.pauseTag()))
                .orElseGet(() -> tenants.owner().snapshots().stream()
                        .filter(snapshot -> snapshot.name().startsWith(sandbox.pauseTag()))
                        .findFirst());
    }

    void removeVm(Sandbox sandbox) {
        try {
            vm(sandbox).ifPresent(vm -> vm.forceRemove(Duration.ZERO, true));
        } catch (RametException e) {
            // The end of its term may have removed it meanwhile.
            if (vm(sandbox).isPresent()) {
                throw e;
            }
        }
    }

    void removeSnapshot(Sandbox sandbox) {
        snapshot(sandbox).ifPresent(snapshot -> tenants.owner().removeSnapshot(snapshot.name(), true));
    }
}
