package dev.ramet.simulation.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ramet.api.service.SeedResult;
import dev.ramet.support.Resources;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One page with no scripts, which loads nothing. Seeds that failed come first. */
final class HtmlReport {
    private static final int MAX_SHOWN = 200;
    private static final int MAX_IN_FULL = 20;
    private static final int MAX_OPEN = 3;
    private static final int MAX_UNMET = 500;

    private HtmlReport() {}

    static String of(String name, List<SeedResult> results) {
        List<SeedResult> shown = results.stream()
                .sorted(Comparator.comparing(SeedResult::verdict).reversed())
                .limit(MAX_SHOWN)
                .toList();
        return """
<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>%1$s: simulation</title><style>
%2$s</style></head><body>
<h1>%1$s</h1>
<p class="totals">%3$s</p>%4$s
%5$s<p class="legend note"><span><i class="ok"></i>ok</span> <span><i class="fail"></i>fail: no effect</span>
<span><i class="info"></i>info: effect unknown</span> <span><i class="guilty"></i>guilty: broke a property</span>
<span><i class="fault"></i>fault</span> <span><i class="call"></i>call to the fake world</span> <span><i class="log"></i>log line</span>
<span>Point at a bar for its details.</span></p>
%6$s</body></html>
""".formatted(
                        Markup.escape(name),
                        style(),
                        total(results, SeedResult.Verdict.VIOLATED, "violated a property")
                                + total(results, SeedResult.Verdict.ERROR, "could not be run")
                                + total(results, SeedResult.Verdict.INCONCLUSIVE, "tested nothing")
                                + total(results, SeedResult.Verdict.PASS, "passed"),
                        results.size() > MAX_SHOWN
                                ? "<p class=\"note\">The first " + MAX_SHOWN + " are shown; junit.xml has all.</p>"
                                : "",
                        neverMet(results),
                        IntStream.range(0, shown.size())
                                .mapToObj(place -> section(shown.get(place), place, shown.size() == 1))
                                .collect(Collectors.joining()));
    }

    private static String total(List<SeedResult> results, SeedResult.Verdict verdict, String words) {
        long count = JunitXml.count(results, verdict);
        return "<span class=\"%s\"><b>%s</b> %s</span>"
                .formatted(count == 0 ? "note" : Markup.word(verdict), count, words);
    }

    private static String neverMet(List<SeedResult> results) {
        List<Assertion> unmet = Assertion.neverMet(
                results.stream().flatMap(result -> RunFolder.read(result.manifest()).assertions().stream()));
        if (unmet.isEmpty()) {
            return "";
        }
        return "<section class=\"unmet\"><h2>%s that no seed met</h2><ul>%s%s</ul></section>\n"
                .formatted(
                        Markup.count(unmet.size(), "assertion"),
                        unmet.stream()
                                .limit(MAX_UNMET)
                                .map(assertion ->
                                        "<li><span class=\"chip\">%s</span> %s <span class=\"note\">(%s)</span>"
                                                .formatted(
                                                        Markup.word(assertion.kind()),
                                                        Markup.brief(assertion.message(), Detail.MAX_TEXT),
                                                        assertion.failed()
                                                                ? "reached, but never true"
                                                                : "never reached"))
                                .collect(Collectors.joining()),
                        unmet.size() > MAX_UNMET ? "<li>The manifests have the others." : "");
    }

    private static String section(SeedResult result, int place, boolean alone) {
        Detail detail = place < MAX_IN_FULL ? Detail.FULL : Detail.BRIEF;
        Recording run = Recording.of(result.manifest());
        RunSection section = new RunSection(run, detail, "run-" + place);
        String shrunk = run.shrunk().map(file -> shrunk(file, place)).orElse("");
        boolean failed = result.verdict() != SeedResult.Verdict.PASS;
        // Several finds of an exploration may come from one seed.
        String folder = String.valueOf(
                requireNonNull(result.manifest().toAbsolutePath().getParent()).getFileName());
        return """
<details class="run"%s><summary><b>Seed %s</b>%s <span class="chip %4$s">%4$s</span> <span class="what">%5$s</span>
<span class="note">%6$s%7$s</span></summary>
%8$s%9$s</details>
""".formatted(
                        alone || (failed && place < MAX_OPEN) || !shrunk.isEmpty() ? " open" : "",
                        result.seed(),
                        folder.equals("seed-" + result.seed()) ? "" : " <code>" + Markup.escape(folder) + "</code>",
                        Markup.word(result.verdict()),
                        Markup.brief(
                                result.violations().stream()
                                        .map(SeedResult.Violation::property)
                                        .distinct()
                                        .collect(Collectors.joining(", ")),
                                Detail.MAX_NAME),
                        shrunk.isEmpty() ? "" : "<a href=\"#shrunk-" + place + "\">shrunk</a> · ",
                        section.counts(),
                        section.html(),
                        shrunk);
    }

    private static String shrunk(Path manifest, int place) {
        RunSection section = new RunSection(
                Recording.of(manifest), place < MAX_IN_FULL ? Detail.FULL : Detail.BRIEF, "shrunk-" + place);
        return "<section class=\"shrunk\" id=\"shrunk-%s\"><h2>The shrunk run <span class=\"note\">%s</span></h2>\n%s</section>"
                .formatted(place, section.counts(), section.html());
    }

    private static String style() {
        return new String(Resources.read(HtmlReport.class, "report.css"), UTF_8);
    }
}
