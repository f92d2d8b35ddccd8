package dev.ramet.simulation.internal.report;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.ramet.api.sim.Driver;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A history as Jepsen writes one, for Elle and Knossos: a map in EDN on each line. */
final class JepsenHistory {
    private static final Pattern KEYWORD = Pattern.compile("[A-Za-z_][A-Za-z0-9_.?-]*");

    private record Open(HistoryEntry invocation, int process) {}

    private final Map<String, Queue<Integer>> idleProcesses = new HashMap<>();
    private final Map<Integer, Open> byEndLine = new HashMap<>();
    private final StringBuilder text = new StringBuilder();
    private int processes;

    private JepsenHistory() {}

    static String of(List<HistoryEntry> history) {
        Map<Integer, Integer> endLines =
                Operation.in(history).stream().collect(Collectors.toMap(Operation::line, Operation::endLine));
        JepsenHistory written = new JepsenHistory();
        int line = 0;
        for (HistoryEntry entry : history) {
            written.add(line, entry, endLines.getOrDefault(line, line));
            line++;
        }
        return written.text.toString();
    }

    /** A process has one operation under way at a time, and one whose outcome is unknown is under way for ever. */
    private void add(int line, HistoryEntry entry, int endLine) {
        Queue<Integer> idle = idleProcesses.computeIfAbsent(entry.driver(), _ -> new PriorityQueue<>());
        Open open = byEndLine.remove(line);
        if (open == null) {
            open = new Open(entry, idle.isEmpty() ? processes++ : idle.remove());
            byEndLine.put(endLine, open);
        } else if (entry.type() != Driver.Type.INFO) {
            idle.add(open.process());
        }
        boolean wentWrong = entry.type() == Driver.Type.FAIL || entry.type() == Driver.Type.INFO;
        text.append("{:index %s, :time %s, :type :%s, :process %s, :f %s, :value %s%s, :driver %s, :id %s}\n"
                .formatted(
                        line,
                        TimeUnit.MILLISECONDS.toNanos(entry.timeMs()),
                        entry.type().name().toLowerCase(Locale.ROOT),
                        open.process(),
                        name(open.invocation().operation()),
                        valueOf(open.invocation(), entry),
                        wentWrong && !entry.value().isNull() ? ", :error " + edn(entry.value()) : "",
                        edn(TextNode.valueOf(entry.driver())),
                        edn(entry.id())));
    }

    /** In Jepsen a completion repeats what was asked, and an {@code ok} fills in what was read. */
    private static String valueOf(HistoryEntry invocation, HistoryEntry entry) {
        boolean ok = entry.type() == Driver.Type.OK;
        JsonNode given = ok ? entry.value() : invocation.value();
        if (invocation.operation().equals("txn")) {
            // What a transaction asked can stand for its result only if it read nothing.
            return microOperations(given)
                    .or(() -> microOperations(invocation.value()).filter(JepsenHistory::readsNothing))
                    .map(JepsenHistory::transaction)
                    .orElseGet(() -> edn(given));
        }
        JsonNode key = RegisterCall.keyOf(invocation);
        return RegisterCall.of(invocation)
                .map(call -> switch (call) {
                    case RegisterCall.Read() -> ok ? edn(entry.value()) : "nil";
                    case RegisterCall.Write(JsonNode value) -> edn(value);
                    case RegisterCall.Cas(JsonNode from, JsonNode to) -> vector(Stream.of(edn(from), edn(to)));
                })
                .map(value -> key.isNull() ? value : vector(Stream.of(edn(key), value)))
                .orElseGet(() -> edn(given));
    }

    private static Optional<JsonNode> microOperations(JsonNode value) {
        return Optional.of(
                        value.isObject() && value.size() == 1 ? value.iterator().next() : value)
                .filter(list -> list.isArray()
                        && list.valueStream()
                                .allMatch(one -> one.size() == 3 && one.path(0).isTextual()));
    }

    private static boolean readsNothing(JsonNode microOperations) {
        return microOperations
                .valueStream()
                .noneMatch(one -> one.path(0).asText().equals("r"));
    }

    private static String transaction(JsonNode microOperations) {
        return vector(microOperations
                .valueStream()
                .map(one -> vector(Stream.of(name(one.path(0).asText()), edn(one.path(1)), edn(one.path(2))))));
    }

    /** EDN reads JSON's strings, numbers and booleans as they are. */
    private static String edn(JsonNode value) {
        if (value.isObject()) {
            return value.propertyStream()
                    .map(field -> name(field.getKey()) + " " + edn(field.getValue()))
                    .collect(Collectors.joining(", ", "{", "}"));
        }
        if (value.isArray()) {
            return vector(value.valueStream().map(JepsenHistory::edn));
        }
        return value.isNull() ? "nil" : value.toString();
    }

    private static String vector(Stream<String> items) {
        return items.collect(Collectors.joining(" ", "[", "]"));
    }

    /** A keyword, or a string where no keyword can spell it. */
    private static String name(String name) {
        return KEYWORD.matcher(name).matches() ? ":" + name : edn(TextNode.valueOf(name));
    }
}
