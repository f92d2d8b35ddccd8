package dev.ramet.simulation.internal.report;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.service.SeedResult;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One page with no scripts, which loads nothing. Seeds that failed come first. */
record HtmlReport(String name, Path folder) {
    private static final int MAX_SHOWN = 200;
    private static final String STYLE = """
:root { color-scheme: light dark; --ok: #2a8a4a; --fail: #7a7f87; --info: #d98a00; --fault: #d33f3f; --call: #3573d6; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1100px; margin: 2em auto; padding: 0 1em; }
details { border-top: 1px solid #8884; padding: .4em 0; } summary { cursor: pointer; }
li { white-space: pre-wrap; overflow-wrap: anywhere; } code { overflow-wrap: anywhere; }
svg { width: 100%; font-size: 12px; fill: currentColor; } .rule { stroke: #8884; } .phase { fill: #8883; }
.ok, .pass { color: var(--ok); } .fail { color: var(--fail); } .info, .error, .inconclusive { color: var(--info); }
.fault, .violated { color: var(--fault); } .call { color: var(--call); } rect[class]:not(.phase) { fill: currentColor; }
""";

    String of(List<SeedResult> results) {
        return """
<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>%1$s: simulation</title><style>
%2$s</style></head><body>
<h1>%1$s</h1>
<p><b class="pass">%3$d passed</b>, <b class="violated">%4$d violated a property</b>, <b class="error">%5$d could not be run</b>,
<b class="inconclusive">%8$d tested nothing</b>.%6$s</p>
<p>Operations: <span class="ok">■ ok</span> <span class="fail">■ fail</span> <span class="info">■ info</span>. <span class="fault">■ Faults</span>.
<span class="call">■ Calls to the fake world</span>. Point at a bar for its details.</p>
%7$s</body></html>
""".formatted(
                Markup.escape(name),
                STYLE,
                JunitXml.count(results, SeedResult.Verdict.PASS),
                JunitXml.count(results, SeedResult.Verdict.VIOLATED),
                JunitXml.count(results, SeedResult.Verdict.ERROR),
                results.size() > MAX_SHOWN ? " The first " + MAX_SHOWN + " are shown; junit.xml has all." : "",
                results.stream()
                        .sorted(Comparator.comparing(SeedResult::verdict).reversed())
                        .limit(MAX_SHOWN)
                        .map(result -> section(result, results.size() == 1))
                        .collect(Collectors.joining()),
                JunitXml.count(results, SeedResult.Verdict.INCONCLUSIVE));
    }

    private String section(SeedResult result, boolean alone) {
        String verdict = result.verdict().name().toLowerCase(Locale.ROOT);
        String findings = Stream.concat(
                        Stream.ofNullable(result.error())
                                .map(error -> "<li><b>harness</b>: " + Markup.escape(error) + "</li>"),
                        result.violations().stream()
                                .map(violation -> "<li><b>%s</b>: %s</li>"
                                        .formatted(
                                                Markup.escape(violation.property()),
                                                Markup.escape(violation.message()))))
                .collect(Collectors.joining());
        return """
<details%s><summary><b>Seed %d</b> <b class="%s">%s</b> · %s · %s s</summary>
<ul>%s</ul>%s<p><code>ramet sim replay %s</code></p></details>
""".formatted(
                alone || result.verdict() != SeedResult.Verdict.PASS ? " open" : "",
                result.seed(),
                verdict,
                verdict,
                result.faults().size() == 1 ? "1 fault" : result.faults().size() + " faults",
                Markup.seconds(result.tookMs()),
                findings,
                new Timeline(new RunFolder(requireNonNull(result.manifest().getParent()))).svg(),
                Markup.escape(folder.relativize(result.manifest())));
    }
}
