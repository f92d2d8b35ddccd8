package dev.ramet.simulation.internal.run;

import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.network.LinkCondition;
import dev.ramet.api.network.Protocol;
import dev.ramet.api.service.Networks;
import dev.ramet.api.service.Vms;
import dev.ramet.api.sim.FaultFamily;
import dev.ramet.api.sim.Testbed;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.simulation.internal.file.SimFile;
import dev.ramet.support.Timeouts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A running group, and what faults have done to it. */
final class LiveSystem implements Testbed {
    private record Edge(String one, String other) {
        boolean touches(String service) {
            return one.equals(service) || other.equals(service);
        }
    }

    private final long seed;
    private final Networks networks;
    private final SortedMap<String, Vm> vms = new TreeMap<>();
    private final Map<Edge, List<LinkCondition>> edges = new HashMap<>();
    private final Set<String> down = new HashSet<>();

    LiveSystem(long seed, GroupInfo group, Vms all, Networks networks) {
        this.seed = seed;
        this.networks = networks;
        group.vms().stream()
                .filter(vm -> vm.pid() != null)
                .forEach(vm -> vms.put(vm.labels().getOrDefault(GroupInfo.SERVICE_LABEL, vm.name()), all.get(vm.id())));
    }

    @Override
    public long seed() {
        return seed;
    }

    @Override
    public Vm vm(String service) {
        return Optional.ofNullable(vms.get(service))
                .orElseThrow(() -> RametException.notFound("the system has no running service " + service));
    }

    @Override
    public synchronized FaultFamily.Healing impair(String service, String dependency, LinkCondition condition) {
        Edge edge = service.compareTo(dependency) < 0 ? new Edge(service, dependency) : new Edge(dependency, service);
        List<LinkCondition> active = edges.computeIfAbsent(edge, _ -> new ArrayList<>());
        active.add(condition);
        apply(edge, active);
        return () -> {
            synchronized (this) {
                active.remove(condition);
                apply(edge, active);
            }
        };
    }

    @Override
    public FaultFamily.Healing takeDown(String service, Consumer<Vm> how) {
        synchronized (this) {
            down.add(service);
        }
        how.accept(vm(service));
        return () -> boot(service);
    }

    void boot(String service) {
        vm(service).start(Progress.SILENT);
        synchronized (this) {
            down.remove(service);
            edges.forEach((edge, active) -> {
                if (edge.touches(service)) {
                    apply(edge, active);
                }
            });
        }
    }

    Set<String> services() {
        return vms.keySet();
    }

    boolean hasExited(String service) {
        return vm(service).info().status() == VmInfo.Status.EXITED;
    }

    Child.Setting setting(SimFile file, String group, Caller caller) {
        Map<String, String> onHost = new HashMap<>(caller.environment());
        onHost.put("RAMET_GROUP", group);
        vms.forEach((service, vm) -> vm.info()
                .ports()
                .forEach(port -> onHost.put(
                        "RAMET_" + service.toUpperCase(Locale.ROOT).replaceAll("[^A-Z0-9]", "_") + "_"
                                + port.guestPort() + (port.protocol() == Protocol.UDP ? "_UDP" : ""),
                        port.hostSide())));
        return new Child.Setting(
                this,
                file.system().directory(),
                onHost,
                Map.of(
                        "RAMET_SEED",
                        "" + seed,
                        "RAMET_DURATION_MS",
                        "" + file.scenario().duration().toMillis()));
    }

    private void apply(Edge edge, List<LinkCondition> active) {
        if (down.stream().anyMatch(edge::touches)) {
            return;
        }
        LinkCondition all = active.stream().reduce(LinkCondition.SOUND, LinkCondition::and);
        try {
            networks.setCondition(vm(edge.one()), vm(edge.other()), all);
            networks.setCondition(vm(edge.other()), vm(edge.one()), all);
        } catch (RametException e) {
            // One that is crashing is a finding, and takes a moment to be recorded as such.
            Clock.sleep(Timeouts.seconds(1).toMillis());
            if (!hasExited(edge.one()) && !hasExited(edge.other())) {
                throw e;
            }
        }
    }
}
