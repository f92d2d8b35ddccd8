package dev.ramet.simulation.internal.report;

import static dev.ramet.simulation.internal.report.Detail.MAX_NAME;
import static dev.ramet.simulation.internal.report.Detail.MAX_TEXT;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A run's operations, with the logs, the calls to the fake world and the faults between them, in the order of time.
 *
 * @param anchor what the ids of this run's elements begin with
 */
record EventTable(Recording run, Excerpt excerpt, String anchor) {
    private static final int MAX_FAULTS_NAMED = 3;

    private record Row(long timeMs, String html) {}

    String anchorOf(Operation operation) {
        return anchor + "-op-" + operation.line();
    }

    String html() {
        List<Row> rows = new ArrayList<>(operationRows());
        excerpt.calls().forEach(call -> rows.add(row(call)));
        excerpt.logs().forEach(line -> rows.add(aside("log", line.timeMs(), line.service(), line.text())));
        if (rows.isEmpty()) {
            return "";
        }
        rows.addAll(0, faultRows());
        return """
<div class="events"><h3>What happened</h3><p class="note">%s%s%s</p>
<div class="scroll" tabindex="0"><table><thead><tr><th class="number">Time (s)<th>Driver or service<th>Id<th>Operation<th>Value\
<th>Outcome<th class="number">Duration<th>Faults that met it</thead><tbody>
%s</tbody></table></div></div>
""".formatted(
                leftOut(),
                excerpt.logs().isEmpty() ? "" : "<label><input type=\"checkbox\" class=\"logs\" checked> Logs</label>",
                excerpt.calls().isEmpty()
                        ? ""
                        : "<label><input type=\"checkbox\" class=\"calls\" checked> Calls</label>",
                rows.stream()
                        .sorted(Comparator.comparingLong(Row::timeMs))
                        .map(Row::html)
                        .collect(Collectors.joining()));
    }

    private String leftOut() {
        String parts = Stream.of(
                        part(excerpt.operations().size(), run.operations().size(), "operation"),
                        part(excerpt.logs().size(), run.logs().size(), "log line"),
                        part(excerpt.calls().size(), run.calls().size(), "call"))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining(", "));
        return parts.isEmpty()
                ? ""
                : "Shown, around %s s: %s. The files beside the manifest have all."
                        .formatted(Markup.moment(run.focusMs()), parts);
    }

    private static String part(int shown, int all, String noun) {
        return shown == all ? "" : shown + " of " + Markup.count(all, noun);
    }

    private List<Row> operationRows() {
        Set<Operation> guilty = Set.copyOf(run.guilty());
        List<RunManifest.Span> faults = run.faults();
        return excerpt.operations().stream()
                .map(operation -> row(operation, guilty.contains(operation), faults))
                .toList();
    }

    /** Only where the table has every operation, since a fault's row would suggest that nothing lay between. */
    private List<Row> faultRows() {
        List<Operation> nearby = excerpt.nearby();
        boolean whole = nearby.size() == run.operations().size();
        return run.faults().stream()
                .flatMap(fault -> Stream.of(
                        aside("fault", fault.startMs(), "", fault.name() + " begins"),
                        aside("fault", fault.endMs(), "", fault.name() + " ends")))
                .filter(row -> whole
                        || (row.timeMs() >= nearby.getFirst().startMs()
                                && row.timeMs() <= nearby.getLast().endMs()))
                .toList();
    }

    private Row row(Operation operation, boolean guilty, List<RunManifest.Span> faults) {
        HistoryEntry asked = operation.invocation();
        HistoryEntry answer = operation.completion();
        List<String> met = faults.stream()
                .filter(operation::meets)
                .map(fault -> Markup.brief(fault.name(), MAX_NAME))
                .distinct()
                .toList();
        return new Row(operation.startMs(), """
<tr%s><td class="number">%s<td>%s<td>%s<td>%s%s<td><code>%s</code><td><b class="%8$s">%8$s</b> <code>%9$s</code>\
<td class="number">%10$s<td class="fault">%11$s
""".formatted(
                guilty ? " class=\"guilty\" id=\"%s\"".formatted(anchorOf(operation)) : "",
                Markup.moment(operation.startMs()),
                Markup.brief(asked.driver(), MAX_NAME),
                Markup.brief(operation.id().id(), MAX_NAME),
                Markup.brief(asked.operation(), MAX_NAME),
                guilty ? " <mark>guilty</mark>" : "",
                Markup.escape(asked.value().asText()),
                Markup.word(operation.outcome()),
                answer == null ? "never ended" : Markup.escape(answer.value().asText()),
                answer == null ? "" : (operation.endMs() - operation.startMs()) + " ms",
                met.stream().limit(MAX_FAULTS_NAMED).collect(Collectors.joining(", "))
                        + (met.size() > MAX_FAULTS_NAMED ? " and " + (met.size() - MAX_FAULTS_NAMED) + " more" : "")));
    }

    private static Row row(LedgerEntry call) {
        return aside(
                "call",
                call.timeMs(),
                call.service(),
                "%s %s%s → %s  %s"
                        .formatted(
                                call.method(),
                                call.host(),
                                call.path(),
                                call.hungUp() ? "hung up" : call.status(),
                                call.body()));
    }

    private static Row aside(String style, long timeMs, String source, String text) {
        return new Row(
                timeMs,
                "<tr class=\"%s\"><td class=\"number\">%s<td>%s<td colspan=\"6\"><code>%s</code>\n"
                        .formatted(
                                style,
                                Markup.moment(timeMs),
                                Markup.brief(source, MAX_NAME),
                                Markup.brief(text, MAX_TEXT)));
    }
}
