package dev.ramet.simulation.internal.file;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.sim.Fault;
import dev.ramet.support.Json;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * All that a seed decides.
 *
 * @param branches where other seeds take over, in a run that was found by exploring
 */
public record Plan(
        long seed,
        long durationMs,
        List<Fault> faults,
        List<Operation> operations,
        List<Replies> replies,
        List<Branch> branches) {
    /** While a system is prepared. */
    public static final Plan NONE = new Plan(0, 0, List.of(), List.of(), List.of(), List.of());

    /** So that the operations of two branches never share an id. */
    private static final int IDS_FOR_EACH_BRANCH = 100_000;

    private static final int REPLIES_FOR_EACH_ROUTE = 64;
    private static final int TRIES_TO_FIT = 8;

    /** It is not invoked before its time, nor before its driver's last one has ended. */
    public record Operation(String driver, long id, long atMs, String operation, JsonNode value) {}

    /** A route's calls get these in turn, and then from the start again. A choice is a reply's place in the file. */
    public record Replies(String route, List<Integer> choices, List<Long> delaysMs) {}

    /** From the machine's first turn at or after that time, what has not begun gives way to this plan. */
    public record Branch(long atNanos, Plan plan) {}

    public Plan {
        faults = List.copyOf(faults);
        operations = List.copyOf(operations);
        replies = List.copyOf(replies);
        branches = List.copyOf(branches);
    }

    public static Plan of(Scenario scenario, long seed) {
        long duration = scenario.duration().toMillis();
        List<Operation> operations = scenario.drivers().stream()
                .flatMap(driver ->
                        operations(
                                driver,
                                duration,
                                new Dice(seed, "driver " + driver.step().name()))
                                .stream())
                .toList();
        return new Plan(
                seed,
                duration,
                aimed(
                        faults(scenario.faults(), duration, new Dice(seed, "faults")),
                        operations,
                        duration,
                        new Dice(seed, "aim")),
                operations,
                scenario.world().stream()
                        .map(route -> replies(route, new Dice(seed, "route " + route.key())))
                        .toList(),
                List.of());
    }

    /** This plan, and then that of each branch. */
    public Stream<Plan> legs() {
        return Stream.concat(Stream.of(this), branches.stream().map(Branch::plan));
    }

    /** With one more branch, which runs the other seed's whole plan from that moment on. */
    public Plan branching(long atNanos, Plan other) {
        long ms = Math.ceilDiv(atNanos, 1_000_000);
        long ids = IDS_FOR_EACH_BRANCH * (branches.size() + 1L);
        Plan later = new Plan(
                other.seed,
                other.durationMs + ms,
                other.faults.stream()
                        .map(fault -> startingAt(fault.startMs() + ms, fault))
                        .toList(),
                other.operations.stream()
                        .map(one -> new Operation(one.driver, one.id + ids, one.atMs + ms, one.operation, one.value))
                        .toList(),
                other.replies,
                List.of());
        return new Plan(
                seed,
                durationMs,
                faults,
                operations,
                replies,
                Stream.concat(branches.stream(), Stream.of(new Branch(atNanos, later)))
                        .toList());
    }

    /** Without the faults and operations that fail the test, in any leg. */
    public Plan keeping(Predicate<Record> kept) {
        return new Plan(
                seed,
                durationMs,
                faults.stream().filter(kept).toList(),
                operations.stream().filter(kept).toList(),
                replies,
                branches.stream()
                        .map(branch -> new Branch(branch.atNanos, branch.plan.keeping(kept)))
                        .toList());
    }

    /** For an exact run. Each occasion has its own, so that leaving one operation out changes little in the others. */
    public long choiceFor(String occasion) {
        return new Dice(seed, "exact " + occasion).roll(new Bounds(0, 1L << 55));
    }

    private static Fault startingAt(long startMs, Fault fault) {
        return new Fault(
                fault.family(), fault.service(), fault.dependency(), startMs, fault.lengthMs(), fault.parameters());
    }

    /** Each seed leaves out some families, so that a bug which needs several faults of one kind is found too. */
    private static List<Fault> faults(Scenario.Faults allowed, long duration, Dice dice) {
        if (allowed.families().isEmpty()) {
            return List.of();
        }
        List<Scenario.Weighted<Scenario.Family>> mix = List.of();
        while (mix.isEmpty()) {
            mix = allowed.families().stream().filter(_ -> dice.toss()).toList();
        }
        List<Fault> faults = new ArrayList<>();
        long count = dice.roll(allowed.count());
        for (long tries = TRIES_TO_FIT * count; tries > 0 && faults.size() < count; tries--) {
            Fault fault = fault(dice.weigh(mix), duration, dice);
            if (faults.stream().noneMatch(other -> collide(fault, other))) {
                faults.add(fault);
            }
        }
        faults.sort(Comparator.comparingLong(Fault::startMs));
        return faults;
    }

    /** A fault that would meet no operation is moved over one, unless its service's other faults leave no room. */
    private static List<Fault> aimed(List<Fault> drawn, List<Operation> operations, long duration, Dice dice) {
        List<Fault> faults = new ArrayList<>(drawn);
        for (int index = 0; index < faults.size() && !operations.isEmpty(); index++) {
            Fault fault = faults.remove(index);
            for (int tries = TRIES_TO_FIT; tries > 0 && !meets(fault, operations); tries--) {
                long length = fault.lengthMs();
                // Near the middle, since neither happens at quite its planned time.
                long start = dice.pick(operations).atMs() - dice.roll(new Bounds(length / 4, length * 3 / 4));
                Fault moved = startingAt(Math.clamp(start, 0, duration - length), fault);
                if (faults.stream().noneMatch(other -> collide(moved, other))) {
                    fault = moved;
                }
            }
            faults.add(index, fault);
        }
        faults.sort(Comparator.comparingLong(Fault::startMs));
        return faults;
    }

    private static boolean meets(Fault fault, List<Operation> operations) {
        return operations.stream()
                .anyMatch(operation ->
                        operation.atMs() >= fault.startMs() && operation.atMs() < fault.startMs() + fault.lengthMs());
    }

    private static Fault fault(Scenario.Family family, long duration, Dice dice) {
        Scenario.Target target = dice.pick(family.targets());
        long length = Math.min(duration, dice.roll(family.length()));
        long start = dice.roll(new Bounds(0, duration - length));
        Map<String, Long> parameters = new HashMap<>();
        family.parameters().forEach((name, bounds) -> parameters.put(name, dice.roll(bounds)));
        return new Fault(family.name(), target.service(), target.dependency(), start, length, parameters);
    }

    private static boolean collide(Fault one, Fault other) {
        return one.dependency() == null
                && other.dependency() == null
                && one.service().equals(other.service())
                && one.startMs() <= other.startMs() + other.lengthMs()
                && other.startMs() <= one.startMs() + one.lengthMs();
    }

    private static List<Operation> operations(Scenario.Workload driver, long duration, Dice dice) {
        long count = driver.operations().isEmpty() ? 0 : dice.roll(driver.count());
        long[] times = LongStream.generate(() -> dice.roll(new Bounds(0, duration - 1)))
                .limit(count)
                .sorted()
                .toArray();
        List<Operation> operations = new ArrayList<>();
        for (long time : times) {
            Scenario.OperationKind kind = dice.weigh(driver.operations());
            ObjectNode value = Json.MAPPER.createObjectNode();
            kind.fields().forEach((name, field) -> value.set(name, field.apply(dice)));
            operations.add(new Operation(driver.step().name(), operations.size() + 1L, time, kind.name(), value));
        }
        return operations;
    }

    private static Replies replies(Scenario.Route route, Dice dice) {
        List<Integer> choices = Stream.generate(() -> dice.index(route.replies()))
                .limit(REPLIES_FOR_EACH_ROUTE)
                .toList();
        return new Replies(
                route.key(),
                choices,
                choices.stream()
                        .map(choice ->
                                dice.roll(route.replies().get(choice).choice().delay()))
                        .toList());
    }
}
