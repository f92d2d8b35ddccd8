package dev.ramet.simulation.internal.report;

import dev.ramet.api.RametException;
import dev.ramet.api.service.SeedResult;
import dev.ramet.api.sim.Driver;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The two lines of a history that make one operation.
 *
 * @param line the invocation's place in the history, from 0
 * @param completion null if the history ends first
 * @param endLine the completion's place, or {@link #NEVER}
 */
public record Operation(
        HistoryEntry invocation, int line, @Nullable HistoryEntry completion, int endLine) {
    public static final int NEVER = Integer.MAX_VALUE;

    /** The id is as JSON, so that a number is the same id whatever its width. */
    private record Key(String driver, String id) {}

    /** In the order of their invocations. Refuses a history whose lines do not pair up. */
    public static List<Operation> in(List<HistoryEntry> history) {
        List<Operation> operations = new ArrayList<>();
        Map<Key, Integer> underWay = new HashMap<>();
        int line = 0;
        for (HistoryEntry entry : history) {
            if (Stream.of(entry.driver(), entry.id(), entry.type(), entry.operation(), entry.value())
                    .anyMatch(field -> field == null)) {
                throw malformed(line, "it lacks one of driver, id, type, operation and value");
            }
            Key key = new Key(entry.driver(), entry.id().toString());
            Integer open = underWay.remove(key);
            if (entry.type() == Driver.Type.INVOKE) {
                if (open != null) {
                    throw malformed(line, "it invokes an operation that is under way");
                }
                underWay.put(key, operations.size());
                operations.add(new Operation(entry, line, null, NEVER));
            } else if (open == null) {
                throw malformed(line, "it ends an operation that is not under way");
            } else {
                Operation begun = operations.get(open);
                operations.set(open, new Operation(begun.invocation, begun.line, entry, line));
            }
            line++;
        }
        return operations;
    }

    public static RametException malformed(int line, String why) {
        return RametException.invalid("line %d of the history is malformed: %s".formatted(line + 1, why));
    }

    public SeedResult.OperationId id() {
        return new SeedResult.OperationId(invocation.driver(), invocation.id().asText());
    }

    /** Nobody knows what came of one that never ended. */
    public Driver.Type outcome() {
        return completion == null ? Driver.Type.INFO : completion.type();
    }

    long startMs() {
        return invocation.timeMs();
    }

    long endMs() {
        return completion == null ? startMs() : completion.timeMs();
    }

    boolean meets(RunManifest.Span fault) {
        return startMs() <= fault.endMs() && (completion == null || completion.timeMs() >= fault.startMs());
    }
}
