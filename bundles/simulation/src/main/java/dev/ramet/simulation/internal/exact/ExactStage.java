package dev.ramet.simulation.internal.exact;

import dev.ramet.api.RametException;
import dev.ramet.api.exact.Order;
import dev.ramet.api.network.LinkCondition;
import dev.ramet.api.sim.ExactTestbed;
import dev.ramet.api.sim.FaultFamily;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.file.Scenario;
import dev.ramet.simulation.internal.run.Child;
import dev.ramet.simulation.internal.run.Clock;
import dev.ramet.simulation.internal.run.Command;
import dev.ramet.simulation.internal.run.Edges;
import dev.ramet.simulation.internal.run.Schedule;
import dev.ramet.simulation.internal.run.Stage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The services of an exact machine, and what faults do to them. */
final class ExactStage implements Stage, ExactTestbed {
    private static final Duration LONGEST_STALL = Duration.ofMillis(128);
    private static final int STALL_SCALES = 4;
    private static final Duration MOST_WORK_BEFORE_PAUSE = Duration.ofMillis(5);
    private static final long SHORTEST_REST_MS = 200;
    private static final long LONGEST_REST_MS = 5000;
    private static final long PATIENCE_MS = 120_000;

    private final Tape tape;
    private final VirtualClock clock;
    private final Channels channels;
    private final HostCommands host;
    private final Schedule schedule;
    private final SortedSet<String> services;
    private final Edges edges;
    private final Set<String> starting = new HashSet<>();
    private final Map<String, Integer> exits = new HashMap<>();
    private final List<String> sparedServices = new ArrayList<>();
    private final Duration longestStall;
    private final long seed;

    ExactStage(
            Tape tape,
            VirtualClock clock,
            Channels channels,
            HostCommands host,
            Schedule schedule,
            List<String> services,
            Duration spacing) {
        // Longer stalls would leave the drivers ever further behind their plan.
        longestStall = Collections.min(List.of(LONGEST_STALL, spacing.dividedBy(2)));
        this.tape = tape;
        this.clock = clock;
        this.channels = channels;
        this.host = host;
        this.schedule = schedule;
        this.services = new TreeSet<>(services);
        seed = schedule.leg().seed();
        edges = new Edges((edge, condition) -> tape.order(new Order.SetLink(edge.one(), edge.other(), condition)));
    }

    void started(String service) {
        starting.remove(service);
    }

    void exited(String service, int status) {
        starting.remove(service);
        exits.put(service, status);
    }

    /** Waits for a service that is meant to end, which from then on is not one of {@link #services}. */
    void awaitCompletion(String service, Duration limit) {
        clock.await(() -> exits.containsKey(service), clock.nowMs() + limit.toMillis());
        if (!Objects.equals(exits.get(service), 0)) {
            throw new RametException(
                    ending(service).map(how -> "it ended with " + how).orElse("it did not end in time"));
        }
        services.remove(service);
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
        return services;
    }

    @Override
    public Vm vm(String service) {
        throw RametException.unsupported("in an exact run a service is no VM, so a plug-in cannot ask for one");
    }

    @Override
    public FaultFamily.Healing takeDown(String service, Consumer<Vm> how) {
        how.accept(vm(service));
        return () -> boot(service);
    }

    @Override
    public Command start(Scenario.Code.Command command, Map<String, String> variables, Command.Listener listener) {
        String service = command.service();
        if (service == null) {
            return host.start(command.arguments(), variables, listener);
        }
        requireRunning(service);
        return channels.exec(service, Command.process(command.arguments(), variables), listener);
    }

    @Override
    public Optional<String> ending(String service) {
        return Optional.ofNullable(exits.get(service)).map(status -> "status " + status);
    }

    @Override
    public void boot(String service) {
        boot(service, false);
    }

    /** Returns once its command has started, or has failed to. */
    void boot(String service, boolean first) {
        exits.remove(service);
        starting.add(service);
        tape.order(new Order.Start(service, first));
        if (!clock.await(() -> !starting.contains(service), clock.nowMs() + PATIENCE_MS)) {
            throw new RametException("its container could not be made in time");
        }
    }

    /** Resting as long as the check took leaves most of the one processor to the service. */
    @Override
    public void awaitHealthy(String service, Duration limit) {
        Optional<HealthSpec> check = tape.machine.healthCheckOf(service).map(HealthSpec::withDefaults);
        long began = clock.nowMs();
        while (check.isPresent()) {
            long tried = clock.nowMs();
            try (Child probe = new Child(
                    new Scenario.Code.Command(service, check.get().check()),
                    new Child.Setting(this, Map.of()),
                    _ -> {})) {
                probe.closeInput();
                if (probe.await(check.get().timeout()).orElse(1) == 0) {
                    break;
                }
                if (clock.nowMs() - began > limit.toMillis()) {
                    throw new RametException("it was not healthy within " + limit.toSeconds() + " s" + probe.errors());
                }
            }
            clock.sleep(Math.clamp(
                    Math.max(clock.nowMs() - tried, (tried - began) / 10), SHORTEST_REST_MS, LONGEST_REST_MS));
        }
        requireRunning(service);
    }

    @Override
    public void vary(String occasion) {
        Plan leg = schedule.leg();
        Duration longest = longestStall.dividedBy(1L << leg.choiceFor("stalls") % STALL_SCALES);
        Order stalls = new Order.Perturb(leg.choiceFor(occasion), longest, Set.copyOf(sparedServices));
        // From a lane, since a driver may invoke an operation while a turn is being read, when no order may be given.
        clock.inBackground(() -> tape.order(stalls));
    }

    @Override
    public void spareUntil(String service, BooleanSupplier started) {
        sparedServices.add(service);
        vary("start");
        clock.inBackground(() -> {
            clock.await(started, Clock.NEVER);
            if (sparedServices.remove(service)) {
                vary("start");
            }
        });
    }

    @Override
    public void steady() {
        sparedServices.clear();
        clock.inBackground(() -> tape.order(Order.Perturb.NONE));
    }

    @Override
    public FaultFamily.Healing impair(String service, String dependency, LinkCondition condition) {
        return edges.impair(service, dependency, condition);
    }

    @Override
    public FaultFamily.Healing pause(String service) {
        return holding(service, new Order.Pause(service, true), new Order.Pause(service, false));
    }

    @Override
    public FaultFamily.Healing offsetClock(String service, Duration offset) {
        return holding(service, new Order.OffsetClock(service, offset), new Order.OffsetClock(service, Duration.ZERO));
    }

    /** It is caught within the service's next few milliseconds of work. */
    @Override
    public FaultFamily.Healing pauseThread(String service) {
        long choice = schedule.leg().choiceFor("pause at " + clock.nowMs());
        Duration after =
                Duration.ofNanos(1 + (choice >> Byte.SIZE) % (MOST_WORK_BEFORE_PAUSE.toNanos() >> choice % Byte.SIZE));
        return holding(service, new Order.HoldThread(service, after), new Order.HoldThread(service, Duration.ZERO));
    }

    @Override
    public FaultFamily.Healing kill(String service) {
        requireRunning(service);
        end(service, new Order.Kill(service));
        return () -> boot(service);
    }

    @Override
    public FaultFamily.Healing cutPower(String service) {
        requireRunning(service);
        end(service, new Order.CutPower(service));
        return () -> boot(service);
    }

    @Override
    public FaultFamily.Healing failDisks(String service) {
        FaultFamily.Healing mend = spoilDisks(service, Order.DiskState.FAILING);
        return () -> {
            mend.heal();
            end(service, new Order.Kill(service));
            boot(service);
        };
    }

    @Override
    public FaultFamily.Healing fillDisks(String service) {
        FaultFamily.Healing mend = spoilDisks(service, Order.DiskState.FULL);
        return () -> {
            mend.heal();
            ending(service).ifPresent(_ -> boot(service));
        };
    }

    private FaultFamily.Healing spoilDisks(String service, Order.DiskState state) {
        return holding(service, new Order.SetDisks(service, state), new Order.SetDisks(service, Order.DiskState.SOUND));
    }

    private FaultFamily.Healing holding(String service, Order fault, Order healing) {
        requireRunning(service);
        tape.order(fault);
        return () -> tape.order(healing);
    }

    private void end(String service, Order how) {
        tape.order(how);
        if (!clock.await(() -> exits.containsKey(service), clock.nowMs() + PATIENCE_MS)) {
            throw new RametException("it has not ended");
        }
    }

    void requireRunning(String service) {
        ending(service).ifPresent(how -> {
            throw new RametException(service + " has exited with " + how);
        });
    }
}
