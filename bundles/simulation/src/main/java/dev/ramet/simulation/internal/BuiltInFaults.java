package dev.ramet.simulation.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.network.LinkCondition;
import dev.ramet.api.sim.ExactTestbed;
import dev.ramet.api.sim.Fault;
import dev.ramet.api.sim.FaultFamily;
import dev.ramet.api.sim.Testbed;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceRegistration;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;

/** Registers the families that come with Ramet, as any other bundle would its own. */
@Component(service = BuiltInFaults.class)
public final class BuiltInFaults {
    private final List<ServiceRegistration<FaultFamily>> registrations;

    private record Family(
            String name, Scope scope, Map<String, Parameter> parameters, BiFunction<Fault, Testbed, Healing> injection)
            implements FaultFamily {
        @Override
        public Healing inject(Fault fault, Testbed system) {
            return injection.apply(fault, system);
        }

        @Override
        public boolean needsMachine() {
            return name.equals("power_loss") || name.equals("clock_jump");
        }

        @Override
        public boolean needsExactRun() {
            return name.startsWith("disk_") || name.equals("thread_pause");
        }
    }

    @Activate
    public BuiltInFaults(BundleContext context) {
        registrations = all().stream()
                .map(family -> context.registerService(FaultFamily.class, family, null))
                .toList();
    }

    @Deactivate
    void close() {
        registrations.forEach(ServiceRegistration::unregister);
    }

    static List<FaultFamily> all() {
        return List.of(
                onEdge(
                        "latency",
                        parameter("delay", FaultFamily.Unit.MILLISECONDS, 10, 1000),
                        fault -> new LinkCondition(
                                Duration.ofMillis(fault.parameter("delay")), 0, LinkCondition.Break.NONE)),
                onEdge(
                        "bandwidth",
                        parameter("rate", FaultFamily.Unit.BYTES, 1 << 10, 100 << 10),
                        fault -> new LinkCondition(
                                Duration.ZERO,
                                Math.clamp(fault.parameter("rate"), 1, Integer.MAX_VALUE),
                                LinkCondition.Break.NONE)),
                breaking("stall", LinkCondition.Break.STALL),
                breaking("reset", LinkCondition.Break.RESET),
                breaking("partition", LinkCondition.Break.PARTITION),
                onService("pause", Testbed::pause),
                onService("kill", Testbed::kill),
                onService("power_loss", Testbed::cutPower),
                new Family(
                        "clock_jump",
                        FaultFamily.Scope.SERVICE,
                        parameter("offset", FaultFamily.Unit.MILLISECONDS, -3_600_000, 3_600_000),
                        (fault, system) ->
                                system.offsetClock(fault.service(), Duration.ofMillis(fault.parameter("offset")))),
                onService("disk_error", (system, service) -> ((ExactTestbed) system).failDisks(service)),
                onService("disk_full", (system, service) -> ((ExactTestbed) system).fillDisks(service)),
                onService("thread_pause", (system, service) -> ((ExactTestbed) system).pauseThread(service)));
    }

    private static FaultFamily onService(String name, BiFunction<Testbed, String, FaultFamily.Healing> injection) {
        return new Family(
                name, FaultFamily.Scope.SERVICE, Map.of(), (fault, system) -> injection.apply(system, fault.service()));
    }

    private static FaultFamily breaking(String name, LinkCondition.Break breakage) {
        return onEdge(name, Map.of(), _ -> new LinkCondition(Duration.ZERO, 0, breakage));
    }

    private static FaultFamily onEdge(
            String name, Map<String, FaultFamily.Parameter> parameters, Function<Fault, LinkCondition> condition) {
        return new Family(
                name,
                FaultFamily.Scope.EDGE,
                parameters,
                (fault, system) ->
                        system.impair(fault.service(), requireNonNull(fault.dependency()), condition.apply(fault)));
    }

    private static Map<String, FaultFamily.Parameter> parameter(
            String name, FaultFamily.Unit unit, long least, long most) {
        return Map.of(name, new FaultFamily.Parameter(unit, least, most));
    }
}
