package dev.ramet.simulation.internal.report;

import static dev.ramet.simulation.internal.report.Detail.MAX_NAME;
import static dev.ramet.simulation.internal.report.Detail.MAX_TEXT;

import dev.ramet.api.service.SeedResult;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** All that the page says about one run. */
final class RunSection {
    private static final int MAX_MESSAGE = 2000;
    private static final int MAX_LINKS = 10;

    /** How many operations a close-up shows on each side of the guilty one. */
    private static final int NEIGHBOURS = 25;

    private final Recording run;
    private final RunManifest manifest;
    private final Detail detail;
    private final Excerpt excerpt;
    private final EventTable table;

    /** The ids of its elements begin with the anchor. */
    RunSection(Recording run, Detail detail, String anchor) {
        this.run = run;
        this.detail = detail;
        manifest = run.manifest();
        excerpt = Excerpt.of(run, detail);
        table = new EventTable(run, excerpt, anchor);
    }

    String counts() {
        return Markup.count(manifest.plan().faults().size(), "fault") + " · "
                + Markup.count(run.operations().size(), "operation") + " · " + Markup.seconds(manifest.tookMs()) + " s";
    }

    String html() {
        return findings() + facts() + timelines() + "<div class=\"columns\">" + faults() + assertions() + "</div>\n"
                + table.html();
    }

    private String findings() {
        SeedResult result = manifest.result(run.file());
        String why = result.error();
        String damage = run.damage();
        String items = (why == null
                        ? ""
                        : finding(
                                "error",
                                result.verdict() == SeedResult.Verdict.ERROR ? "harness" : "untested",
                                why,
                                ""))
                + (damage == null ? "" : finding("error", "history", damage, ""))
                + some(
                        manifest.violations(),
                        violation -> finding("violated", violation.property(), violation.message(), links(violation)),
                        "<li>");
        return items.isEmpty() ? "" : "<ul class=\"findings\">" + items + "</ul>\n";
    }

    private static String finding(String style, String name, String message, String links) {
        return "<li><b class=\"%s\">%s</b> <span>%s</span>%s</li>"
                .formatted(style, Markup.brief(name, MAX_TEXT), Markup.brief(message, MAX_MESSAGE), links);
    }

    private String links(SeedResult.Violation violation) {
        Set<SeedResult.OperationId> named = Set.copyOf(violation.operations());
        List<String> links = excerpt.guilty().stream()
                .filter(operation -> named.contains(operation.id()))
                .limit(MAX_LINKS)
                .map(operation -> "<a href=\"#%s\">%s %s of %s at %s s</a>"
                        .formatted(
                                table.anchorOf(operation),
                                Markup.brief(operation.invocation().operation(), MAX_NAME),
                                Markup.brief(operation.id().id(), MAX_NAME),
                                Markup.brief(operation.id().driver(), MAX_NAME),
                                Markup.moment(operation.startMs())))
                .toList();
        int others = named.size() - links.size();
        if (links.isEmpty()) {
            return others == 0
                    ? ""
                    : "<div class=\"note\">It names " + Markup.count(others, "operation") + " not shown here.</div>";
        }
        return "<div class=\"note\">Broken by " + String.join(", ", links)
                + (others > 0 ? " and " + others + " more" : "") + "</div>";
    }

    private String facts() {
        StringBuilder facts = new StringBuilder("<dl>");
        if (!manifest.passed().isEmpty()) {
            facts.append("<dt>Passed<dd>")
                    .append(some(
                            manifest.passed(),
                            name -> "<span class=\"chip pass\">" + Markup.brief(name, MAX_NAME) + "</span> ",
                            ""));
        }
        String digest = manifest.digest();
        if (digest != null) {
            facts.append(code("Digest", digest));
        }
        facts.append(code("Replay", Commands.replay(run.file())));
        if (!manifest.violations().isEmpty()) {
            facts.append(code("Shrink", Commands.shrink(run.file())));
        }
        if (digest != null) {
            facts.append(code("Debug", Commands.debug(run.file(), run.focusMs())));
        }
        return facts + "</dl>\n";
    }

    private static String code(String name, String text) {
        return "<dt>%s<dd><code>%s</code>".formatted(name, Markup.escape(text));
    }

    private String timelines() {
        List<Lane> lanes = Lane.of(run, excerpt);
        if (lanes.isEmpty()) {
            return "";
        }
        Timeline whole = Timeline.whole(lanes, detail);
        String closeUp = run.culprit()
                .map(this::around)
                .filter(axis -> axis.lengthMs() * 4 < whole.axis().lengthMs())
                .map(axis -> "<figure><figcaption>Close-up, from %s to %s s</figcaption>%s</figure>"
                        .formatted(
                                Markup.moment(axis.fromMs()),
                                Markup.moment(axis.toMs()),
                                new Timeline(lanes, axis, detail).svg()))
                .orElse("");
        return "<h3>Timeline</h3><figure>" + whole.svg() + "</figure>" + closeUp + "\n";
    }

    private Axis around(Operation culprit) {
        List<Operation> all = run.operations();
        int place = all.indexOf(culprit);
        long from = all.get(Math.max(0, place - NEIGHBOURS)).startMs();
        long to = Math.max(
                culprit.endMs(),
                all.get(Math.min(all.size() - 1, place + NEIGHBOURS)).startMs());
        long margin = (to - from) / 20 + 1;
        return new Axis(Math.max(0, from - margin), to + margin);
    }

    private String faults() {
        if (manifest.faults().isEmpty()) {
            return "";
        }
        return """
<div><h3>Faults</h3><table><thead><tr><th>Fault<th class="number">From (s)<th class="number">To (s)<th>Met</thead>
<tbody>%s</tbody></table></div>""".formatted(run.faults().stream().map(this::row).collect(Collectors.joining()));
    }

    private String row(RunManifest.Span fault) {
        long met = run.operations().stream().filter(one -> one.meets(fault)).count();
        long guilty = run.guilty().stream().filter(one -> one.meets(fault)).count();
        return "<tr><td>%s <code class=\"note\">%s</code><td class=\"number\">%s<td class=\"number\">%s<td>%s%s\n"
                .formatted(
                        Markup.brief(fault.name(), MAX_NAME),
                        Markup.brief(fault.detail(), MAX_NAME),
                        Markup.moment(fault.startMs()),
                        Markup.moment(fault.endMs()),
                        met == 0 ? "<span class=\"inconclusive\">no operation</span>" : Markup.count(met, "operation"),
                        guilty == 0 ? "" : " <mark>" + guilty + " guilty</mark>");
    }

    private String assertions() {
        if (manifest.assertions().isEmpty()) {
            return "";
        }
        return """
<div><h3>Assertions</h3><table><thead><tr><th>Kind<th>Assertion<th>In this run</thead>
<tbody>%s</tbody></table></div>""".formatted(some(
                manifest.assertions().stream()
                        .sorted(Comparator.comparing(Assertion::isViolated).reversed())
                        .toList(),
                assertion -> "<tr><td>%s<td>%s<td>%s\n"
                        .formatted(
                                Markup.word(assertion.kind()),
                                Markup.brief(assertion.message(), MAX_TEXT),
                                outcome(assertion)),
                "<tr><td colspan=\"3\">"));
    }

    private static String outcome(Assertion assertion) {
        if (assertion.isViolated()) {
            return "<b class=\"violated\">violated</b>";
        }
        if (assertion.held() || (assertion.failed() && assertion.kind() == Assertion.Kind.REACHABLE)) {
            return "<span class=\"pass\">held</span>";
        }
        return "<span class=\"note\">" + (assertion.failed() ? "never true" : "not reached") + "</span>";
    }

    /** As many as the detail allows, and then a line, which begins with the given tags, about the others. */
    private <T> String some(List<T> all, Function<T, String> html, String tags) {
        return all.stream().limit(detail.rows()).map(html).collect(Collectors.joining())
                + (all.size() > detail.rows()
                        ? tags + "The manifest has " + (all.size() - detail.rows()) + " more."
                        : "");
    }
}
