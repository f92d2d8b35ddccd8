package dev.ramet.simulation.internal.report;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What of a run fits in its table: that which lies around the moment to look at, and the guilty operations.
 *
 * @param nearby operations that follow one another without a gap
 * @param guilty wherever they lie
 */
record Excerpt(List<Operation> nearby, List<Operation> guilty, List<LogEntry> logs, List<LedgerEntry> calls) {
    static Excerpt of(Recording run, Detail detail) {
        long focus = run.focusMs();
        return new Excerpt(
                around(run.operations(), Operation::startMs, focus, detail.rows()),
                Stream.concat(run.culprit().stream(), run.guilty().stream())
                        .distinct()
                        .limit(detail.rows())
                        .toList(),
                logsAround(run.logs(), focus, detail.rows()),
                around(run.calls(), LedgerEntry::timeMs, focus, detail.rows()));
    }

    List<Operation> operations() {
        return Stream.concat(nearby.stream(), guilty.stream())
                .distinct()
                .sorted(Comparator.comparingInt(Operation::line))
                .toList();
    }

    /** The quiet services take their share first, so that a talkative one neither crowds them out nor leaves rows unused. */
    private static List<LogEntry> logsAround(List<LogEntry> logs, long focus, int rows) {
        Map<String, List<LogEntry>> byService = logs.stream()
                .collect(Collectors.groupingBy(LogEntry::service, LinkedHashMap::new, Collectors.toList()));
        Stream.Builder<LogEntry> chosen = Stream.builder();
        int rowsLeft = rows;
        int servicesLeft = byService.size();
        for (List<LogEntry> own : byService.values().stream()
                .sorted(Comparator.comparingInt(List::size))
                .toList()) {
            List<LogEntry> share = around(own, LogEntry::timeMs, focus, rowsLeft / servicesLeft--);
            share.forEach(chosen);
            rowsLeft -= share.size();
        }
        return logs.size() <= rows ? logs : chosen.build().toList();
    }

    /** More before the focus than after, since a cause comes first. */
    private static <T> List<T> around(List<T> all, ToLongFunction<T> time, long focus, int limit) {
        if (all.size() <= limit) {
            return all;
        }
        long before = all.stream().filter(one -> time.applyAsLong(one) < focus).count();
        int first = Math.clamp(before - limit * 2L / 3, 0, all.size() - limit);
        return all.subList(first, first + limit);
    }
}
