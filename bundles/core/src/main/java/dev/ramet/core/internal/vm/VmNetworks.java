package dev.ramet.core.internal.vm;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.UserNetworking;
import dev.ramet.api.network.InVmm;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.Event;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.egress.Wardens;
import dev.ramet.core.internal.events.EventLog;
import dev.ramet.core.internal.host.Adjustments;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.network.NetworkPlanner;
import dev.ramet.core.internal.network.NetworkStore;
import dev.ramet.core.internal.network.Wiring;
import dev.ramet.support.Undo;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What the start of a VM, and its adoption, do about its network. */
record VmNetworks(NetworkPlanner planner, HostPorts hostPorts, Wardens wardens, EventLog events) {
    /** Ports and fixed addresses are not looked at: the VM that has them now may have gone by the start. */
    NetworkMode check(String requested, NetworkSpec spec, List<PublishedPort> ports, Progress progress) {
        return planner.choose(requested, spec, ports, progress);
    }

    NetworkMode modeOf(VmRecord vm) {
        VmSpec.Backends used = vm.blueprint().backends();
        return Adjustments.apply(
                planner.choose(used.network(), vm.blueprint().network(), vm.requestedPorts(), Progress.SILENT),
                used.options());
    }

    static boolean suits(NetworkMode mode, Hypervisor hypervisor) {
        return !(mode instanceof InVmm) || hypervisor instanceof UserNetworking;
    }

    static RametException unsuited(NetworkMode mode, Hypervisor hypervisor) {
        return new RametException(
                "%s needs a tap, which the network mode %s has not; use --hypervisor qemu, or see \"ramet doctor\""
                        .formatted(hypervisor.name(), mode.name()));
    }

    Wiring plan(VmCell cell, Hypervisor hypervisor, Undo reservations) {
        VmRecord vm = cell.record();
        NetworkMode mode = modeOf(vm);
        if (!suits(mode, hypervisor)) {
            throw unsuited(mode, hypervisor);
        }
        VmSpec.Backends used = vm.blueprint().backends();
        if (!mode.name().equals(used.network())) {
            // Its snapshots will hold what the fallback adds to the machine.
            cell.intend(vm.blueprint().with(used.withNetwork(mode.name())));
        }
        VmState.Boot earlier = vm.state().boot();
        List<PublishedPort> ports = hostPorts.reserve(vm.id(), vm.requestedPorts(), earlier.ports(), reservations);
        return planner.plan(mode, vm.id(), cell.folder(), vm.blueprint().network(), ports, earlier.addresses());
    }

    /** Before its workload runs. */
    void announce(VmRecord vm, Path folder) {
        NetworkSpec spec = vm.blueprint().network();
        if (!spec.joins().isEmpty()) {
            // The gate finds an alias of one network by the VM's address there.
            Stream<String> aliases = spec.aliases().stream()
                    .flatMap(alias -> !alias.contains("@")
                            ? Stream.of(alias)
                            : vm.state().boot().addresses().stream()
                                    .filter(own -> alias.endsWith("@" + own.network()))
                                    .map(own -> alias.split("@", 2)[0] + "@" + own.address()));
            NetworkStore.announce(
                    folder,
                    Stream.concat(Stream.of(vm.name(), vm.hostname(), Names.shortId(vm.id())), aliases)
                            .toList());
        }
    }

    void guard(VmCell cell, Keeper keeper) {
        wardens.watch(
                cell.folder(),
                cell.record().blueprint().network().egress(),
                refused -> events.add(
                        Event.Kind.EGRESS_REFUSED,
                        cell.record().name(),
                        cell.record().id(),
                        refused),
                keeper::isGone);
    }
}
