package dev.ramet.simulation.internal.check;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import dev.ramet.api.service.SeedResult;
import dev.ramet.api.sim.Driver;
import dev.ramet.simulation.internal.report.HistoryEntry;
import dev.ramet.simulation.internal.report.Operation;
import dev.ramet.simulation.internal.report.RegisterCall;
import dev.ramet.support.RawText;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** Whether the reads, writes and compare-and-sets of a history could each have happened at one instant of its span. */
public final class Linearizability {
    private static final int MAX_VIOLATIONS = 20;
    private static final int MAX_QUOTED = 100;

    /** An operation that may have changed its register, or that certainly read it. */
    private record Access(Operation operation, RegisterCall call, Porcupine.Step step) {}

    private Linearizability() {}

    /**
     * One for each register that is not linearizable, the earliest first. It names the operation whose end first made it so.
     *
     * @throws RametException if the limit passes, a line is malformed, or no operation is about a register
     */
    public static List<SeedResult.Violation> violations(String property, List<HistoryEntry> history, Duration limit) {
        List<List<Access>> registers = registersOf(history);
        List<OptionalInt> guilty = Porcupine.guilty(
                registers.stream()
                        .map(register -> register.stream().map(Access::step).toList())
                        .toList(),
                limit);
        return IntStream.range(0, registers.size())
                .boxed()
                .flatMap(index -> guilty.get(index).stream().mapToObj(registers.get(index)::get))
                .sorted(Comparator.comparingInt(access -> access.step().end()))
                .limit(MAX_VIOLATIONS)
                .map(access -> new SeedResult.Violation(
                        property, accusation(access), List.of(access.operation().id())))
                .toList();
    }

    private static List<List<Access>> registersOf(List<HistoryEntry> history) {
        Numbering numbers = new Numbering();
        Map<Integer, List<Access>> registers = new LinkedHashMap<>();
        for (Operation operation : Operation.in(history)) {
            HistoryEntry invocation = operation.invocation();
            if (!RegisterCall.NAMES.contains(invocation.operation())) {
                continue;
            }
            RegisterCall call = RegisterCall.of(invocation)
                    .orElseThrow(() -> Operation.malformed(
                            operation.line(),
                            "a write takes {\"value\": V} and a cas {\"from\": A, \"to\": B}, but this %s has %s"
                                    .formatted(invocation.operation(), quoted(invocation.value()))));
            List<Access> register =
                    registers.computeIfAbsent(numbers.of(RegisterCall.keyOf(invocation)), _ -> new ArrayList<>());
            if (operation.outcome() == Driver.Type.OK
                    || (operation.outcome() == Driver.Type.INFO && !(call instanceof RegisterCall.Read))) {
                register.add(new Access(operation, call, stepOf(operation, call, numbers)));
            }
        }
        if (registers.isEmpty()) {
            throw RametException.invalid(
                    "the history has no operation named read, write or cas, so there is no register to check");
        }
        return List.copyOf(registers.values());
    }

    private static Porcupine.Step stepOf(Operation operation, RegisterCall call, Numbering numbers) {
        int end = operation.outcome() == Driver.Type.OK ? operation.endLine() : Operation.NEVER;
        return switch (call) {
            case RegisterCall.Read() -> {
                int found = numbers.of(requireNonNull(operation.completion()).value());
                yield new Porcupine.Step(found, found, operation.line(), end);
            }
            case RegisterCall.Write(JsonNode value) ->
                new Porcupine.Step(Porcupine.Step.ANY, numbers.of(value), operation.line(), end);
            case RegisterCall.Cas(JsonNode from, JsonNode to) ->
                new Porcupine.Step(numbers.of(from), numbers.of(to), operation.line(), end);
        };
    }

    /** A write fits after anything, so the guilty operation is one that found a value. */
    private static String accusation(Access guilty) {
        HistoryEntry invocation = guilty.operation().invocation();
        JsonNode key = RegisterCall.keyOf(invocation);
        JsonNode found = guilty.call() instanceof RegisterCall.Cas cas
                ? cas.from()
                : requireNonNull(guilty.operation().completion()).value();
        return RawText.tame("the %s %s of %s found %s in the register%s, which no order of the operations explains"
                .formatted(
                        invocation.operation(),
                        quoted(invocation.id()),
                        invocation.driver(),
                        quoted(found),
                        key.isNull() ? "" : " " + quoted(key)));
    }

    private static String quoted(JsonNode value) {
        String text = value.toString();
        return text.length() <= MAX_QUOTED ? text : text.substring(0, MAX_QUOTED - 1) + "…";
    }
}
