package dev.ramet.kubernetes.internal.node;

import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.Vm;
import dev.ramet.kubernetes.internal.directory.Holding;
import dev.ramet.support.service.FirstMade;
import dev.ramet.support.service.MovableSandboxes;
import dev.ramet.support.service.Tenants;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What limited tokens have in this home. */
public record Inventory(Tenants tenants, Snapshots snapshots, MovableSandboxes sandboxes) {
    List<Holding> all() {
        return Stream.of(sandboxes.list().stream().map(Inventory::ofSandbox), vms(), ownSnapshots())
                .flatMap(holdings -> holdings)
                .filter(holding -> !holding.tenant().equals(tenants.owner().id()))
                .toList();
    }

    void discard(Holding holding) {
        switch (holding.kind()) {
            case SANDBOX -> sandboxes.discard(holding.name());
            case VM -> tenants.owner().vm(holding.name()).forceRemove(Duration.ZERO, true);
            case SNAPSHOT -> snapshots.remove(holding.name(), true);
            case REQUEST -> throw new IllegalArgumentException(holding.key());
        }
    }

    private static Holding ofSandbox(MovableSandboxes.Summary sandbox) {
        String tenant = sandbox.tenant();
        String request = sandbox.requestKey();
        return new Holding(
                Holding.Kind.SANDBOX,
                tenant,
                sandbox.id(),
                aliases(tenant, sandbox.vm(), request == null ? null : Tenants.requestKey(tenant, request)));
    }

    private Stream<Holding> vms() {
        return tenants.owner().vms().stream()
                .map(Vm::info)
                .filter(vm -> !isPartOfSandbox(vm.name()))
                .flatMap(vm -> Stream.ofNullable(vm.labels().get(Tenants.TENANT_LABEL))
                        .map(tenant -> new Holding(
                                Holding.Kind.VM,
                                tenant,
                                vm.name(),
                                aliases(
                                        tenant,
                                        FirstMade.of(vm).id(),
                                        vm.labels().get(Tenants.KEY_LABEL)))));
    }

    /** Those of a token that has ended are nobody's, and go with the pod. */
    private Stream<Holding> ownSnapshots() {
        return tenants.owner().snapshots().stream()
                .map(SnapshotInfo::name)
                .filter(name -> !name.startsWith(MovableSandboxes.PAUSE_TAGS))
                .flatMap(name -> tenants.withId(name.substring(name.lastIndexOf('-') + 1)).stream()
                        .map(tenant -> new Holding(Holding.Kind.SNAPSHOT, tenant.id(), name, List.of())));
    }

    private static boolean isPartOfSandbox(String vm) {
        return vm.matches(MovableSandboxes.NAMES + "[0-9a-f]{24}(-[0-9]{1,3})?");
    }

    private static List<String> aliases(String tenant, String vm, @Nullable String request) {
        return Stream.concat(
                        Stream.of(Holding.Kind.VM.key(tenant, vm)),
                        Stream.ofNullable(request).map(key -> Holding.Kind.REQUEST.key(tenant, key)))
                .toList();
    }
}
