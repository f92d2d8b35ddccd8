package dev.ramet.simulation.internal.report;

import static dev.ramet.simulation.internal.report.Histories.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.service.SeedResult;
import dev.ramet.api.sim.Driver;
import dev.ramet.support.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
    private static final String VIOLATED = """
            "violations": [{"property": "paid-once", "message": "twice", "operations": [{"driver": "a", "id": "%s"}]}]""";

    @TempDir
    Path out;

    private String report(SeedResult... results) throws IOException {
        new RunFolder(out).report("shop", List.of(results));
        return Files.readString(out.resolve("report.html"));
    }

    /** As a reader sees it. */
    private static String text(String html) {
        return Pattern.compile("&#(\\d+);")
                .matcher(html.replaceAll("<[^>]*>", " ").replaceAll("\\s+", " "))
                .replaceAll(entity -> Character.toString(Integer.parseInt(entity.group(1))));
    }

    private static void assertHas(String page, String... parts) {
        for (String part : parts) {
            assertTrue(page.contains(part), () -> part + " is not in " + Markup.shortened(page, 20_000));
        }
    }

    @Test
    void showsOperationsLogsAndFaultsInOneOrder() throws IOException {
        RunFolder run = new RunFolder(out.resolve("seed-1"));
        Runs.write(run, RunFolder.HISTORY, Histories.parse("""
                a 1 invoke pay {"n":1}
                a 1 ok pay 201
                a 2 invoke pay {"n":2}
                a 2 info pay null
                """));
        Runs.write(run, RunFolder.LOGS, List.of(new LogEntry(25, "api", "retry"), new LogEntry(-500, "db", "ready")));
        String page = report(Runs.finish(run.path(), 1, VIOLATED.formatted(2) + """
                , "digest": "abc123", "passed": ["no-crash"],
                "assertions": [{"kind": "always", "message": "sum is kept", "held": true, "failed": true}],
                "faults": [{"name": "kill db", "detail": "", "start_ms": 15, "end_ms": 22},
                           {"name": "pause db", "detail": "", "start_ms": 500, "end_ms": 600}]"""));
        assertHas(
                text(page),
                "-0.500 db ready 0.000 a 1 pay {\"n\":1} ok 201 10 ms 0.015 kill db begins"
                        + " 0.020 a 2 pay guilty {\"n\":2} info 10 ms kill db 0.022 kill db ends 0.025 api retry",
                "kill db 0.015 0.022 1 operation 1 guilty",
                "pause db 0.500 0.600 no operation",
                "Passed no-crash Digest abc123",
                "always sum is kept violated",
                "api log",
                "ramet sim shrink " + run.manifest(),
                "ramet sim debug " + run.manifest() + " --at 20ms");
        assertHas(page, "<rect class=\"guilty\"", "href=\"#run-0-op-2\"", "id=\"run-0-op-2\"");
    }

    @Test
    void offersOnlyTheCommandsThatApply() throws IOException {
        String plain = text(report(Runs.finish(out.resolve("seed-1"), 1, "")));
        assertFalse(plain.contains("sim shrink") || plain.contains("sim debug"));
        assertHas(text(report(Runs.finish(out.resolve("seed-1"), 1, "\"digest\": \"d\""))), "--at 1000ms");
    }

    @Test
    void theReplayCommandSurvivesAShell() throws Exception {
        SeedResult result = Runs.finish(out.resolve("it's <a> dir"), 1, VIOLATED.formatted(1));
        String page = text(report(result));
        String command = DocumentBuilderFactory.newInstance()
                .newDocumentBuilder()
                .parse(out.resolve("junit.xml").toFile())
                .getElementsByTagName("failure")
                .item(0)
                .getTextContent()
                .lines()
                .toList()
                .getLast();
        assertEquals(List.of("ramet", "sim", "replay", result.manifest().toString()), Words.split(command));
        assertTrue(page.contains("ramet sim replay '" + out + "/it'"), page);
    }

    @Test
    void usersTextStaysText() throws IOException {
        String bad = "<script>";
        RunFolder run = new RunFolder(out.resolve(bad));
        Runs.write(run, RunFolder.HISTORY, Histories.parse("""
                X "X" invoke X "X"
                X "X" ok X "X"
                """.replace("X", bad)));
        Runs.write(run, RunFolder.LOGS, List.of(new LogEntry(1, bad, bad)));
        Runs.write(run, RunFolder.LEDGER, List.of(new LedgerEntry(1, bad, bad, bad, bad, Map.of(), bad, 200, false)));
        String page = report(Runs.finish(run.path(), 1, """
                "violations": [{"property": "X", "message": "X", "operations": [{"driver": "X", "id": "X"}]}],
                "digest": "X", "error": "X", "untested": "X", "passed": ["X"],
                "assertions": [{"kind": "sometimes", "message": "X"}],
                "phases": [{"name": "X", "detail": "X", "start_ms": 0, "end_ms": 20}],
                "faults": [{"name": "X", "detail": "X", "start_ms": 0, "end_ms": 20}]""".replace("X", bad)));
        assertFalse(page.contains(bad));
        assertHas(page, "&#60;script&#62;");
    }

    @Test
    void aLongRunStaysSmallAndKeepsItsGuiltyOperations() throws IOException {
        RunFolder run = new RunFolder(out.resolve("seed-1"));
        List<HistoryEntry> history = new ArrayList<>();
        List<LogEntry> logs = new ArrayList<>(List.of(new LogEntry(5, "db", "the quiet one")));
        for (int id = 0; id < 20_000; id++) {
            history.add(new HistoryEntry(30L * id, "a", json("" + id), Driver.Type.INVOKE, "pay", json("1")));
            history.add(new HistoryEntry(30L * id + 9, "a", json("" + id), Driver.Type.OK, "pay", json("2")));
            logs.add(new LogEntry(30L * id, "api", "line " + id));
        }
        Runs.write(run, RunFolder.HISTORY, history);
        Runs.write(run, RunFolder.LOGS, logs);
        String page = report(Runs.finish(run.path(), 1, """
                "violations": [{"property": "p", "message": "m",
                                "operations": [{"driver": "a", "id": "9000"}, {"driver": "a", "id": "19999"}]}],
                "faults": [{"name": "kill db", "detail": "", "start_ms": 540000, "end_ms": 570010}]"""));
        assertTrue(page.length() < 150_000, page.length() + " characters");
        assertHas(
                text(page),
                "a 8999 pay 1",
                "a 9000 pay guilty",
                "a 19999 pay guilty",
                "line 9000",
                "0.005 db the quiet one",
                "301 of 20,000 operations",
                "1,001 operations",
                "Close-up",
                "540 s");
        assertEquals(3, page.split("<rect class=\"guilty\"").length - 1, "two in the whole, one in the close-up");
    }

    @Test
    void aHistoryThatWasCutOffIsShownAsFarAsItGoes() throws IOException {
        RunFolder run = new RunFolder(out.resolve("seed-1"));
        Runs.write(run, RunFolder.HISTORY, Histories.parse("a 1 invoke pay 7"));
        Path history = run.path().resolve(RunFolder.HISTORY);
        Files.writeString(history, Files.readString(history) + "{\"time_ms\": 1");
        assertHas(text(report(Runs.finish(run.path(), 1, ""))), "a 1 pay 7 info never ended");
    }

    @Test
    void neitherRawBytesNorAMalformedHistoryCostTheReport() throws IOException {
        RunFolder run = new RunFolder(out.resolve("seed-1"));
        Runs.write(run, RunFolder.HISTORY, Histories.parse("a 1 ok pay 7"));
        run.write(RunFolder.LOGS, "{\"time_ms\": 1, \"service\": \"db\", \"text\": \"café!\"}".getBytes(ISO_8859_1));
        assertHas(text(report(Runs.finish(run.path(), 1, ""))), "line 1 of the history is malformed", "db caf\uFFFD!");
    }

    @Test
    void anAssertionThatOnlyASeedBeyondThePageMetIsMet() throws IOException {
        String page = text(report(LongStream.rangeClosed(1, 201)
                .mapToObj(seed -> Runs.finish(out.resolve("seed-" + seed), seed, """
                        "assertions": [{"kind": "sometimes", "message": "rare", "held": %s},
                                       {"kind": "reachable", "message": "dead"}]""".formatted(seed == 201)))
                .toArray(SeedResult[]::new)));
        assertHas(page, "1 assertion that no seed met reachable dead (never reached)", "Seed 200 ");
        assertFalse(page.contains("Seed 201 "));
    }

    @Test
    void theSweepsReportGainsTheShrunkRunAndNoStaleSeed() throws IOException {
        SeedResult stale = Runs.finish(out.resolve("seed-9"), 9, VIOLATED.formatted(1));
        SeedResult found = Runs.finish(out.resolve("find-1"), 1, VIOLATED.formatted(1));
        assertFalse(report(found, Runs.finish(out.resolve("find-2"), 2, "")).contains("The shrunk run"));
        SeedResult shrunk = Runs.finish(out.resolve("find-1/shrunk"), 1, VIOLATED.formatted(1));

        assertEquals(Optional.of(out.resolve("report.html")), RunFolder.reportAgain(found.manifest()));
        String page = text(Files.readString(out.resolve("report.html")));
        assertHas(page, "Seed 1 find-1", "Seed 2 find-2", "The shrunk run", "replay " + shrunk.manifest());
        assertFalse(page.contains("Seed 9"));
        assertEquals(Optional.empty(), RunFolder.reportAgain(stale.manifest()));

        Runs.finish(out.resolve("find-2"), 77, "");
        assertEquals(Optional.empty(), RunFolder.reportAgain(found.manifest()), "another sweep has begun");
    }

    @Test
    void aLoneRunsReportIsInItsOwnFolder() {
        Path replay = out.resolve("seed-1/replay");
        SeedResult result = Runs.finish(replay, 1, VIOLATED.formatted(1));
        new RunFolder(replay).report("shop", List.of(result));
        assertEquals(Optional.of(replay.resolve("report.html")), RunFolder.reportAgain(result.manifest()));
    }

    @Test
    void aShrunkRunOfAnEarlierSystemIsLeftOut() throws IOException {
        SeedResult old = Runs.finish(out.resolve("seed-1/shrunk"), 1, VIOLATED.formatted(1) + """
                , "subject": {"name": "shop", "file": "f", "digest": "d", "snapshot": "old", "memory_mode": "auto"}""");
        Files.setLastModifiedTime(old.manifest(), FileTime.fromMillis(0));
        assertFalse(report(Runs.finish(out.resolve("seed-1"), 1, VIOLATED.formatted(1)))
                .contains("The shrunk run"));
    }
}
