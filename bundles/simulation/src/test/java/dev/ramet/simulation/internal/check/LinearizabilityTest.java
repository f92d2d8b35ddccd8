package dev.ramet.simulation.internal.check;

import static dev.ramet.simulation.internal.report.Histories.json;
import static dev.ramet.simulation.internal.report.Histories.parse;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import dev.ramet.api.service.SeedResult.OperationId;
import dev.ramet.api.service.SeedResult.Violation;
import dev.ramet.api.sim.Driver;
import dev.ramet.simulation.internal.report.HistoryEntry;
import dev.ramet.simulation.internal.report.Operation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LinearizabilityTest {
    private static List<Violation> check(List<HistoryEntry> history) {
        return Linearizability.violations("linear", history, Duration.ofMinutes(1));
    }

    private static List<OperationId> guilty(List<HistoryEntry> history) {
        return check(history).stream()
                .flatMap(violation -> violation.operations().stream())
                .toList();
    }

    private static String refusal(String lines) {
        return assertThrows(RametException.class, () -> check(parse(lines))).getMessage();
    }

    @Test
    void namesTheStaleRead() {
        assertEquals(
                List.of(new Violation(
                        "linear",
                        "the read \"r\" of b found null in the register \"x\", which no order of the operations explains",
                        List.of(new OperationId("b", "r")))),
                check(parse("""
                        a 1 invoke write {"key": "x", "value": 1}
                        a 1 ok write null
                        b "other" invoke read {"key": "y"}
                        b "other" ok read null
                        a 2 invoke pay {}
                        b "r" invoke read {"key": "x"}
                        b "r" ok read null
                        """)));
    }

    @Test
    void aWriteOfUnknownOutcomeMayTakeEffectLateButAFailedOneNever() {
        String lines = """
                a 1 invoke write {"value": {"n": 1, "m": [2]}}
                a 1 %s write null
                b 1 invoke read null
                b 1 ok read null
                b 2 invoke read null
                b 2 ok read {"m": [2.0], "n": 1}
                """;
        assertEquals(List.of(), guilty(parse(lines.formatted("info"))));
        assertEquals(List.of(new OperationId("b", "2")), guilty(parse(lines.formatted("fail"))));
    }

    @Test
    void refusesWhatItCannotJudge() {
        assertTrue(refusal("a 1 invoke pay {}").contains("no operation named read, write or cas"));
        assertTrue(refusal("a 1 invoke read {}\na 2 invoke cas {\"to\": 1}").startsWith("line 2 of the history"));
        assertTrue(refusal("a 1 invoke write 5").endsWith("this write has 5"));
        assertTrue(refusal("a 1 ok read 5").endsWith("is not under way"));
        assertTrue(refusal("a 1 invoke read {}\na 1 invoke read {}").endsWith("is under way"));
    }

    @Test
    void givesUpAtTheLimit() {
        StringBuilder lines = new StringBuilder();
        for (String type : List.of("invoke", "ok")) {
            IntStream.range(0, 40).forEach(id -> lines.append("a %d %s write {\"value\": %1$d}\n".formatted(id, type)));
        }
        List<HistoryEntry> history = parse(lines + "b 1 invoke read null\nb 1 ok read -1");
        RametException refusal = assertThrows(
                RametException.class, () -> Linearizability.violations("linear", history, Duration.ofMillis(200)));
        assertTrue(refusal.getMessage().contains("not decided within 200 ms"), refusal.getMessage());
    }

    @Test
    void findsOneWrongReadAmongThousandsOfOperationsWithTimeouts() {
        List<HistoryEntry> history = new Workload(new Random(1), 0, 5, 1_000_000, 0.02, 0).run(5000);
        assertEquals(List.of(), guilty(history));
        int line = IntStream.range(9000, history.size())
                .filter(at -> history.get(at).type() == Driver.Type.OK
                        && history.get(at).operation().equals("read"))
                .findFirst()
                .orElseThrow();
        HistoryEntry read = history.get(line);
        history.set(line, new HistoryEntry(0, read.driver(), read.id(), Driver.Type.OK, "read", json("null")));
        assertEquals(List.of(new OperationId(read.driver(), read.id().asText())), guilty(history));
    }

    @Test
    void agreesWithTryingEveryOrder() {
        Random random = new Random(7);
        int violated = 0;
        for (int round = 0; round < 60; round++) {
            List<HistoryEntry> all = new ArrayList<>();
            List<OperationId> expected = new ArrayList<>();
            for (int key = 0; key < 20; key++) {
                List<HistoryEntry> history = new Workload(random, key, 3, 3, 0.3, 0.25).run(9);
                firstUnexplained(history).ifPresent(expected::add);
                all.addAll(history);
            }
            assertEquals(expected, guilty(all), "round " + round);
            violated += expected.size();
        }
        assertTrue(violated > 200 && violated < 1000, violated + " of 1200 histories were not linearizable");
    }

    private static Optional<OperationId> firstUnexplained(List<HistoryEntry> history) {
        List<Operation> operations = Operation.in(history).stream()
                .filter(one -> one.outcome() != Driver.Type.FAIL)
                .toList();
        return IntStream.range(0, history.size())
                .filter(now -> !someOrderFits(
                        operations.stream().filter(one -> one.line() <= now).toList(), json("null"), now))
                .mapToObj(history::get)
                .map(entry -> new OperationId(entry.driver(), entry.id().asText()))
                .findFirst();
    }

    /** The definition, with no shortcut: what had succeeded by now is placed, and anything else may be. */
    private static boolean someOrderFits(List<Operation> left, JsonNode value, int now) {
        List<Operation> owed = left.stream()
                .filter(one -> one.outcome() == Driver.Type.OK && one.endLine() <= now)
                .toList();
        return owed.isEmpty()
                || left.stream().anyMatch(next -> {
                    JsonNode asked = next.invocation().value();
                    JsonNode after = switch (next.invocation().operation()) {
                        case "write" -> asked.get("value");
                        case "cas" -> asked.get("from").equals(value) ? asked.get("to") : null;
                        default ->
                            owed.contains(next) && next.completion().value().equals(value) ? value : null;
                    };
                    return after != null
                            && owed.stream().noneMatch(other -> other.endLine() < next.line())
                            && someOrderFits(
                                    left.stream()
                                            .filter(other -> other.line() != next.line())
                                            .toList(),
                                    after,
                                    now);
                });
    }
}
