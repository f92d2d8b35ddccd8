package dev.ramet.simulation.internal.report;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A row of a timeline. */
record Lane(String name, List<Bar> bars) {
    private static final int MAX_OF_A_KIND = 12;

    /** In lower case, it is a class of the style sheet. A later one is drawn over an earlier. */
    enum Kind {
        PHASE,
        OK,
        FAIL,
        INFO,
        FAULT,
        CALL,
        LOG,
        GUILTY
    }

    /** Its text is made on demand, since most bars of a long run are merged. */
    record Bar(Kind kind, long startMs, long endMs, Supplier<String> text) {}

    /** The phases, and then a lane for each fault, driver, fake host and service's log. */
    static List<Lane> of(Recording run, Excerpt excerpt) {
        return Stream.of(
                        lanes(run.manifest().phases(), _ -> "phases", phase -> bar(Kind.PHASE, phase), "phase"),
                        lanes(run.faults(), RunManifest.Span::name, fault -> bar(Kind.FAULT, fault), "other fault"),
                        drivers(run, excerpt),
                        lanes(run.calls(), LedgerEntry::host, Lane::bar, "other host"),
                        lanes(run.logs(), line -> line.service() + " log", Lane::bar, "other log"))
                .flatMap(List::stream)
                .toList();
    }

    private static List<Lane> drivers(Recording run, Excerpt excerpt) {
        Map<String, List<Bar>> lanes = new LinkedHashMap<>();
        // The guilty come first, so that their drivers keep a lane of their own.
        excerpt.guilty()
                .forEach(one -> lanes.computeIfAbsent(one.id().driver(), _ -> new ArrayList<>())
                        .add(bar(Kind.GUILTY, one)));
        run.operations()
                .forEach(one -> lanes.computeIfAbsent(one.id().driver(), _ -> new ArrayList<>())
                        .add(bar(Kind.valueOf(one.outcome().name()), one)));
        return folded(lanes, "other driver");
    }

    private static <T> List<Lane> lanes(List<T> all, Function<T, String> name, Function<T, Bar> bar, String rest) {
        return folded(
                all.stream()
                        .collect(Collectors.groupingBy(
                                name, LinkedHashMap::new, Collectors.mapping(bar, Collectors.toList()))),
                rest);
    }

    private static List<Lane> folded(Map<String, List<Bar>> byName, String rest) {
        List<Lane> all = byName.entrySet().stream()
                .map(lane -> new Lane(lane.getKey(), lane.getValue()))
                .toList();
        if (all.size() <= MAX_OF_A_KIND) {
            return all;
        }
        List<Lane> others = all.subList(MAX_OF_A_KIND - 1, all.size());
        Lane together = new Lane(
                Markup.count(others.size(), rest),
                others.stream().flatMap(lane -> lane.bars().stream()).toList());
        return Stream.concat(all.stream().limit(MAX_OF_A_KIND - 1), Stream.of(together))
                .toList();
    }

    private static Bar bar(Kind kind, RunManifest.Span span) {
        return new Bar(kind, span.startMs(), span.endMs(), () -> (span.name() + " " + span.detail()).strip());
    }

    private static Bar bar(Kind kind, Operation operation) {
        HistoryEntry asked = operation.invocation();
        HistoryEntry answer = operation.completion();
        return new Bar(
                kind,
                operation.startMs(),
                operation.endMs(),
                () -> "%s %s %s: %s %s"
                        .formatted(
                                operation.id().id(),
                                asked.operation(),
                                asked.value().asText(),
                                Markup.word(operation.outcome()),
                                answer == null ? "" : answer.value().asText()));
    }

    private static Bar bar(LedgerEntry call) {
        return new Bar(
                Kind.CALL,
                call.timeMs(),
                call.timeMs(),
                () -> "%s: %s %s %s: %s"
                        .formatted(
                                call.service(),
                                call.method(),
                                call.path(),
                                call.body(),
                                call.hungUp() ? "hung up" : call.status()));
    }

    private static Bar bar(LogEntry line) {
        return new Bar(Kind.LOG, line.timeMs(), line.timeMs(), line::text);
    }
}
