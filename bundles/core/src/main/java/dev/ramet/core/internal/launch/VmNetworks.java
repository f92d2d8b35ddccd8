package dev.ramet.core.internal.launch;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.UserNetworking;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.InVmm;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.SecretUse;
import dev.ramet.api.sandbox.Sandboxing;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.egress.SecretStore;
import dev.ramet.core.internal.egress.Wardens;
import dev.ramet.core.internal.events.EventLog;
import dev.ramet.core.internal.host.Adjustments;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.model.Boot;
import dev.ramet.core.internal.model.Names;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.core.internal.model.Wiring;
import dev.ramet.core.internal.network.HostPorts;
import dev.ramet.core.internal.network.NetworkPlanner;
import dev.ramet.core.internal.network.NetworkStore;
import dev.ramet.core.internal.network.RunningRouter;
import dev.ramet.support.Undo;
import dev.ramet.support.Uninterruptible;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** What the start of a VM, and its adoption, do about its network. */
@Component(service = VmNetworks.class)
public final class VmNetworks {
    /** It exists while the router may have another policy than the record. */
    private static final String CHANGING_FILE = "policy.changing";

    private final NetworkPlanner planner;
    private final SecretStore secrets;
    private final HostPorts hostPorts;
    private final Wardens wardens;
    private final EventLog events;

    @Activate
    public VmNetworks(
            @Reference NetworkPlanner planner,
            @Reference HostPorts hostPorts,
            @Reference Wardens wardens,
            @Reference SecretStore secrets,
            @Reference EventLog events) {
        this.secrets = secrets;
        this.planner = planner;
        this.hostPorts = hostPorts;
        this.wardens = wardens;
        this.events = events;
    }

    /** Ports and fixed addresses are not looked at: the VM that has them now may have gone by the start. */
    public NetworkMode check(String requested, NetworkSpec spec, List<PublishedPort> ports, Progress progress) {
        return planner.choose(requested, spec, ports, progress);
    }

    public boolean exists(String network) {
        return planner.store().exists(network);
    }

    NetworkMode modeOf(VmRecord vm) {
        VmSpec.Backends used = vm.resolved().backends();
        return Adjustments.apply(
                planner.choose(
                        used.network(), vm.resolved().network(), vm.spec().ports(), Progress.SILENT),
                used.options());
    }

    static boolean suits(NetworkMode mode, Hypervisor hypervisor) {
        return !(mode instanceof InVmm) || hypervisor instanceof UserNetworking;
    }

    static RametException unsuited(NetworkMode mode, Hypervisor hypervisor) {
        return RametException.unsupported(
                "%s needs a tap, which the network mode %s has not; use --hypervisor qemu, or see \"ramet doctor\""
                        .formatted(hypervisor.name(), mode.name()));
    }

    Wiring plan(VmCell cell, Hypervisor hypervisor, Undo reservations) {
        VmRecord vm = cell.record();
        NetworkMode mode = modeOf(vm);
        if (!suits(mode, hypervisor)) {
            throw unsuited(mode, hypervisor);
        }
        VmSpec.Backends used = vm.resolved().backends();
        if (!mode.name().equals(used.network())) {
            // Its snapshots will hold what the fallback adds to the machine.
            cell.intend(
                    record -> record.withResolved(record.resolved().withBackends(used.withNetwork(mode.name()))),
                    false);
        }
        Boot earlier = vm.boot();
        List<PublishedPort> ports = hostPorts.reserve(vm.id(), vm.spec().ports(), earlier.ports(), reservations);
        return planner.plan(
                mode,
                vm.id(),
                cell.folder(),
                vm.resolved().network(),
                ports,
                earlier.addresses(),
                hypervisor instanceof Sandboxing);
    }

    /** Before its workload runs. */
    public void announce(VmRecord vm, Path folder) {
        NetworkSpec spec = vm.resolved().network();
        if (vm.boot().interfaces().stream().anyMatch(nic -> nic.network() != null)
                || !spec.joins().isEmpty()) {
            // Each name is listed with its address, so the gate finds it only on a network that the VM is still on.
            NetworkStore.announce(
                    folder,
                    vm.boot().addresses().stream()
                            .filter(own -> vm.resolved().isOn(own.network()))
                            .flatMap(own -> Stream.concat(
                                            Stream.of(vm.name(), vm.hostname(), Names.shortId(vm.id())),
                                            spec.aliasesOn(own.network()).stream())
                                    .map(name -> name + "@" + own.address()))
                            .toList());
        }
    }

    public void promise(VmRecord vm) {
        planner.store().promise(vm.id(), vm.resolved().network().joins());
    }

    public RunningRouter routerOf(VmCell cell, Keeper keeper) {
        return planner.routerOf(cell, keeper);
    }

    void guard(VmCell cell, Keeper keeper) {
        wardens.watch(ward(cell, keeper));
    }

    /** The same for a VM of an earlier daemon, which may have died in the middle of a change. */
    void adopt(VmCell cell, Keeper keeper) {
        if (Files.exists(cell.folder().resolve(CHANGING_FILE))) {
            followPolicy(cell, keeper, true);
        } else {
            guard(cell, keeper);
        }
    }

    /** Gives a running VM another policy, which {@code store} writes to its record. */
    public void changePolicy(VmCell cell, Keeper keeper, Egress wanted, Runnable store) {
        routerOf(cell, keeper).requireChangeablePolicy();
        boolean narrows = !cell.record().resolved().network().egress().isWithin(wanted);
        try {
            Files.write(cell.folder().resolve(CHANGING_FILE), new byte[0]);
        } catch (IOException e) {
            throw RametException.cannot("change the VM's policy", e);
        }
        store.run();
        followPolicy(cell, keeper, narrows);
    }

    public VmSpec withSecretsResolved(VmSpec spec) {
        return secrets.resolve(spec);
    }

    public ResolvedSpec withSecrets(ResolvedSpec snapshot, List<SecretUse> asked) {
        NetworkSpec had = snapshot.network();
        secrets.requireReplacements(had.secrets(), asked);
        return snapshot.change(spec -> spec.withNetwork(had.preferring(asked)));
    }

    private void followPolicy(VmCell cell, Keeper keeper, boolean endsConnections) {
        Uninterruptible.run(() -> {
            routerOf(cell, keeper).followPolicy();
            wardens.followPolicy(ward(cell, keeper), endsConnections);
        });
        try {
            Files.delete(cell.folder().resolve(CHANGING_FILE));
        } catch (IOException e) {
            throw RametException.cannot("finish the change of the VM's policy", e);
        }
    }

    private Wardens.Ward ward(VmCell cell, Keeper keeper) {
        return new Wardens.Ward(
                cell.folder(),
                () -> cell.record().resolved().network(),
                (kind, detail) ->
                        events.add(kind, cell.record().name(), cell.record().id(), detail),
                keeper::isGone);
    }
}
