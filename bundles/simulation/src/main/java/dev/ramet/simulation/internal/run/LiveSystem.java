package dev.ramet.simulation.internal.run;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.network.LinkCondition;
import dev.ramet.api.service.Networks;
import dev.ramet.api.sim.FaultFamily;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.simulation.internal.file.Scenario;
import dev.ramet.simulation.internal.file.SimFile;
import dev.ramet.support.Timeouts;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A running group of VMs, and what faults have done to it. */
final class LiveSystem implements Stage {
    private final long seed;
    private final Networks networks;
    private final Clock clock;
    private final Path directory;
    private final Map<String, String> hostVariables;
    private final SortedMap<String, Vm> vms = new TreeMap<>();
    private final Edges edges = new Edges(this::apply);
    private final Set<String> down = ConcurrentHashMap.newKeySet();

    LiveSystem(long seed, GroupInfo group, Harness harness, SimFile file, Clock clock) {
        this.seed = seed;
        this.clock = clock;
        networks = harness.networks();
        directory = file.system().directory();
        group.vms().stream()
                .filter(vm -> vm.pid() != null)
                .forEach(vm -> vms.put(
                        vm.labels().getOrDefault(GroupInfo.SERVICE_LABEL, vm.name()),
                        harness.vms().get(vm.id())));
        hostVariables = new HashMap<>(harness.caller().environment());
        hostVariables.put("RAMET_GROUP", group.name());
        vms.forEach((service, vm) -> vm.info()
                .ports()
                .forEach(port -> hostVariables.put(Command.variableFor(service, port), port.hostSide())));
    }

    @Override
    public long seed() {
        return seed;
    }

    @Override
    public Clock clock() {
        return clock;
    }

    @Override
    public Set<String> services() {
        return vms.keySet();
    }

    @Override
    public Vm vm(String service) {
        return Optional.ofNullable(vms.get(service))
                .orElseThrow(() -> RametException.notFound("the system has no running service " + service));
    }

    @Override
    public Command start(Scenario.Code.Command command, Map<String, String> variables, Command.Listener listener) {
        String service = command.service();
        if (service != null) {
            return new ThreadedCommand(
                    vm(service).exec(Command.process(command.arguments(), variables), Vm.Place.CONTAINER),
                    clock,
                    listener);
        }
        Map<String, String> all = new HashMap<>(hostVariables);
        all.putAll(variables);
        return new ThreadedCommand(command.arguments(), directory, all, clock, listener);
    }

    @Override
    public FaultFamily.Healing impair(String service, String dependency, LinkCondition condition) {
        return edges.impair(service, dependency, condition);
    }

    @Override
    public FaultFamily.Healing pause(String service) {
        vm(service).pause();
        return vm(service)::unpause;
    }

    @Override
    public FaultFamily.Healing kill(String service) {
        return takeDown(service, vm -> vm.signal(Signals.KILL));
    }

    @Override
    public FaultFamily.Healing cutPower(String service) {
        return takeDown(service, Vm::cutPower);
    }

    @Override
    public FaultFamily.Healing offsetClock(String service, Duration offset) {
        vm(service).offsetClock(offset);
        return () -> vm(service).offsetClock(Duration.ZERO);
    }

    @Override
    public FaultFamily.Healing takeDown(String service, Consumer<Vm> how) {
        down.add(service);
        how.accept(vm(service));
        return () -> boot(service);
    }

    @Override
    public void boot(String service) {
        vm(service).start(Progress.SILENT);
        down.remove(service);
        edges.setAgain(service);
    }

    @Override
    public Optional<String> ending(String service) {
        return Optional.of(vm(service).info())
                .filter(vm -> vm.status() == VmInfo.Status.EXITED)
                .map(vm -> vm.exitCode() == null ? String.valueOf(vm.error()) : "status " + vm.exitCode());
    }

    @Override
    public void awaitHealthy(String service, Duration limit) {
        vm(service).awaitHealthy(limit);
    }

    private void apply(Edges.Edge edge, LinkCondition condition) {
        if (down.stream().anyMatch(edge::touches)) {
            return;
        }
        try {
            networks.setCondition(vm(edge.one()), vm(edge.other()), condition);
            networks.setCondition(vm(edge.other()), vm(edge.one()), condition);
        } catch (RametException e) {
            // One that is crashing is a finding, and takes a moment to be recorded as such.
            clock.sleep(Timeouts.seconds(1).toMillis());
            if (Stream.of(edge.one(), edge.other())
                    .allMatch(end -> !down.contains(end) && ending(end).isEmpty())) {
                throw e;
            }
        }
    }
}
