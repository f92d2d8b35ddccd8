package dev.ramet.simulation.internal.report;

import dev.ramet.api.service.SeedResult;
import java.util.List;
import java.util.stream.Collectors;

/** One test case for each seed. */
final class JunitXml {
    private JunitXml() {}

    static String of(String name, List<SeedResult> results) {
        return """
<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="%s" tests="%d" failures="%d" errors="%d" skipped="%d" time="%s">
%s</testsuite>
""".formatted(
                Markup.escape(name),
                results.size(),
                count(results, SeedResult.Verdict.VIOLATED),
                count(results, SeedResult.Verdict.ERROR),
                count(results, SeedResult.Verdict.INCONCLUSIVE),
                Markup.seconds(results.stream().mapToLong(SeedResult::tookMs).sum()),
                results.stream().map(result -> testCase(name, result)).collect(Collectors.joining()));
    }

    static long count(List<SeedResult> results, SeedResult.Verdict verdict) {
        return results.stream().filter(result -> result.verdict() == verdict).count();
    }

    private static String testCase(String name, SeedResult result) {
        String details = result.violations().stream()
                        .map(violation -> violation.property() + ": " + violation.message() + "\n")
                        .collect(Collectors.joining())
                + Commands.replay(result.manifest());
        String outcome = switch (result.verdict()) {
            case PASS -> "";
            case INCONCLUSIVE -> "<skipped message=\"%s\"/>".formatted(Markup.escape(String.valueOf(result.error())));
            case VIOLATED ->
                "<failure type=\"%s\" message=\"%s\">%s</failure>"
                        .formatted(
                                Markup.escape(result.violations().getFirst().property()),
                                Markup.escape(result.violations().getFirst().message()),
                                Markup.escape(details));
            case ERROR ->
                "<error type=\"harness\" message=\"%s\">%s</error>"
                        .formatted(Markup.escape(String.valueOf(result.error())), Markup.escape(details));
        };
        return "  <testcase classname=\"%s\" name=\"seed %d\" time=\"%s\">%s</testcase>\n"
                .formatted(Markup.escape(name), result.seed(), Markup.seconds(result.tookMs()), outcome);
    }
}
