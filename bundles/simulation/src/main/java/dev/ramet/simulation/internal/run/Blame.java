package dev.ramet.simulation.internal.run;

import dev.ramet.api.RametException;
import dev.ramet.api.service.SeedResult;
import dev.ramet.api.sim.Driver;
import dev.ramet.simulation.internal.file.Scenario;
import dev.ramet.simulation.internal.report.HistoryEntry;
import dev.ramet.simulation.internal.report.LedgerEntry;
import dev.ramet.support.Cancellation;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * Finds the operations that broke a safety property, for a check on the host that names none. It looks for the shortest
 * beginning of the run of which the check says the same, and blames what was under way as that ended.
 */
record Blame(Checker checker, Scenario.Step check) {
    SeedResult.Violation of(SeedResult.Violation violation) {
        List<HistoryEntry> history = checker.history().get();
        long[] times = LongStream.concat(
                        history.stream().mapToLong(HistoryEntry::timeMs),
                        checker.ledger().get().stream().mapToLong(LedgerEntry::timeMs))
                .sorted()
                .distinct()
                .toArray();
        // A check that complains of an empty run has looked at something else.
        if (times.length == 0 || isSeenBy(Long.MIN_VALUE, violation)) {
            return violation;
        }
        int low = 0;
        for (int high = times.length - 1; low < high; ) {
            int middle = (low + high) >>> 1;
            if (isSeenBy(times[middle], violation)) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        boolean isSure = low < times.length - 1 || isSeenBy(times[low], violation);
        return isSure
                ? new SeedResult.Violation(violation.property(), violation.message(), at(times[low], history))
                : violation;
    }

    private boolean isSeenBy(long timeMs, SeedResult.Violation violation) {
        Checker earlier = new Checker(
                checker.setting(),
                checker.plugins(),
                () -> checker.history().get().stream()
                        .filter(entry -> entry.timeMs() <= timeMs)
                        .toList(),
                () -> checker.ledger().get().stream()
                        .filter(entry -> entry.timeMs() <= timeMs)
                        .toList());
        try {
            return earlier.once(check).contains(violation);
        } catch (RametException e) {
            Cancellation.rethrowIfCancelled(e);
            return false;
        }
    }

    /** Those that ended in that millisecond, or else those that were under way. */
    private static List<SeedResult.OperationId> at(long timeMs, List<HistoryEntry> history) {
        Set<SeedResult.OperationId> underWay = new LinkedHashSet<>();
        List<SeedResult.OperationId> ended = new ArrayList<>();
        history.stream().takeWhile(entry -> entry.timeMs() <= timeMs).forEach(entry -> {
            SeedResult.OperationId id =
                    new SeedResult.OperationId(entry.driver(), entry.id().asText());
            if (entry.type() == Driver.Type.INVOKE) {
                underWay.add(id);
            } else if (underWay.remove(id) && entry.timeMs() == timeMs) {
                ended.add(id);
            }
        });
        return ended.isEmpty() ? List.copyOf(underWay) : ended;
    }
}
