package dev.ramet.simulation.internal.run;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import dev.ramet.api.service.SeedResult;
import dev.ramet.api.sim.Driver;
import dev.ramet.simulation.internal.report.HistoryEntry;
import dev.ramet.support.Json;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the drivers did. Each invocation gets exactly one completion, which is {@code info} if none came in time. */
final class History {
    private record Key(String driver, JsonNode id) {}

    private record Open(String operation, long sinceMs, long faultsEndedBefore) {}

    final Journal<HistoryEntry> lines = new Journal<>("history");
    private final Clock clock;
    private final Coverage coverage;
    private final Map<Key, Open> open = new LinkedHashMap<>();
    private final Set<Key> timedOut = new HashSet<>();

    History(Clock clock, Coverage coverage) {
        this.coverage = coverage;
        this.clock = clock;
    }

    synchronized void invoke(String driver, JsonNode id, String operation, JsonNode value) {
        Open begun = new Open(operation, clock.nowMs(), coverage.operationBegan());
        if (open.putIfAbsent(keyOf(driver, id), begun) != null) {
            throw RametException.invalid("it invoked the operation " + id + " while that was under way");
        }
        lines.add(new HistoryEntry(begun.sinceMs(), driver, id, Driver.Type.INVOKE, operation, value));
    }

    synchronized boolean isUnderWay(String driver, JsonNode id) {
        return open.containsKey(keyOf(driver, id));
    }

    synchronized List<SeedResult.OperationId> underWay() {
        return open.keySet().stream()
                .map(key -> new SeedResult.OperationId(key.driver(), key.id().asText()))
                .toList();
    }

    /** When the oldest of the driver's operations will have taken this long. */
    synchronized long nextExpiryMs(String driver, Duration limit) {
        return open.entrySet().stream()
                .filter(entry -> entry.getKey().driver().equals(driver))
                .mapToLong(entry -> entry.getValue().sinceMs() + limit.toMillis())
                .findFirst()
                .orElse(Clock.NEVER);
    }

    /** What comes after a timeout changes nothing. */
    synchronized void complete(String driver, JsonNode id, Driver.Type type, JsonNode value) {
        Open begun = open.remove(keyOf(driver, id));
        if (begun != null) {
            lines.add(new HistoryEntry(clock.nowMs(), driver, id, type, begun.operation(), value));
            coverage.operationEnded(begun.faultsEndedBefore(), type == Driver.Type.OK);
            clock.announce();
        } else if (!timedOut.remove(keyOf(driver, id))) {
            throw RametException.invalid("it completed the operation " + id + ", which is not under way");
        }
    }

    /** Gives up on those of the driver's operations that have taken this long. */
    synchronized void expire(String driver, Duration limit) {
        long latest = clock.nowMs() - limit.toMillis();
        List<Key> late = open.entrySet().stream()
                .filter(entry -> entry.getKey().driver().equals(driver)
                        && entry.getValue().sinceMs() <= latest)
                .map(Map.Entry::getKey)
                .toList();
        for (Key key : late) {
            complete(
                    driver,
                    key.id(),
                    Driver.Type.INFO,
                    Json.MAPPER.createObjectNode().put("error", "timeout"));
            timedOut.add(key);
        }
    }

    /** A number is the same id whatever its width. */
    private static Key keyOf(String driver, JsonNode id) {
        return new Key(
                driver,
                id.canConvertToLong() && id.isIntegralNumber()
                        ? Json.MAPPER.getNodeFactory().numberNode(id.longValue())
                        : id);
    }
}
