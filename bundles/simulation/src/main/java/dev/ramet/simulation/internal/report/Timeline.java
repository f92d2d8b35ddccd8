package dev.ramet.simulation.internal.report;

import dev.ramet.api.sim.Driver;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SequencedMap;

/** Draws a run: a lane for its phases, and one for each driver, fault and fake host. */
final class Timeline {
    private static final int WIDTH = 1000;
    private static final int LABEL_WIDTH = 190;
    private static final int LANE_HEIGHT = 20;
    private static final int MAX_LINES = 1000;
    private static final int MAX_DETAIL = 200;

    private record Bar(String kind, long startMs, long endMs, String detail) {}

    private final SequencedMap<String, List<Bar>> lanes = new LinkedHashMap<>();
    private final long endMs;
    private final boolean cutShort;

    Timeline(RunFolder run) {
        RunManifest manifest = RunFolder.read(run.manifest());
        manifest.phases()
                .forEach(phase -> add("phases", new Bar("phase", phase.startMs(), phase.endMs(), phase.name())));
        List<HistoryEntry> history = run.lines(RunFolder.HISTORY, HistoryEntry.class, MAX_LINES);
        Map<String, HistoryEntry> invoked = new HashMap<>();
        for (HistoryEntry entry : history) {
            String key = entry.driver() + " " + entry.id();
            HistoryEntry start = entry.type() == Driver.Type.INVOKE ? null : invoked.remove(key);
            if (start == null) {
                invoked.put(key, entry);
            } else {
                String type = entry.type().name().toLowerCase(Locale.ROOT);
                add(
                        entry.driver(),
                        new Bar(
                                type,
                                start.timeMs(),
                                entry.timeMs(),
                                "%s %s %s: %s %s"
                                        .formatted(entry.id(), start.operation(), start.value(), type, entry.value())));
            }
        }
        manifest.faults().stream()
                .sorted(Comparator.comparingLong(RunManifest.Span::startMs))
                .forEach(fault -> add(
                        fault.name(),
                        new Bar("fault", fault.startMs(), fault.endMs(), fault.name() + " " + fault.detail())));
        List<LedgerEntry> ledger = run.lines(RunFolder.LEDGER, LedgerEntry.class, MAX_LINES);
        ledger.forEach(call -> add(
                call.host(),
                new Bar(
                        "call",
                        call.timeMs(),
                        call.timeMs(),
                        "%s: %s %s %s: %s"
                                .formatted(
                                        call.service(),
                                        call.method(),
                                        call.path(),
                                        call.body(),
                                        call.hungUp() ? "hung up" : call.status()))));
        endMs = Math.max(
                1000,
                lanes.values().stream()
                        .flatMap(List::stream)
                        .mapToLong(Bar::endMs)
                        .max()
                        .orElse(0));
        cutShort = history.size() == MAX_LINES || ledger.size() == MAX_LINES;
    }

    String svg() {
        int height = LANE_HEIGHT * lanes.size();
        StringBuilder svg = new StringBuilder("<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"Timeline\">"
                .formatted(WIDTH, height + LANE_HEIGHT));
        long step = 1000 * Math.ceilDiv(endMs, 12_000);
        for (long time = 0; time <= endMs; time += step) {
            svg.append(
                    "<line class=\"rule\" x1=\"%1$d\" x2=\"%1$d\" y2=\"%2$d\"/><text x=\"%1$d\" y=\"%3$d\" text-anchor=\"middle\">%4$d s</text>"
                            .formatted(x(time), height, height + 14, time / 1000));
        }
        int top = 0;
        for (Map.Entry<String, List<Bar>> lane : lanes.entrySet()) {
            svg.append("<text y=\"%d\">%s</text>".formatted(top + 13, Markup.escape(shortened(lane.getKey(), 28))));
            for (Bar bar : lane.getValue()) {
                svg.append(draw(bar, top));
            }
            top += LANE_HEIGHT;
        }
        return svg + "</svg>"
                + (cutShort
                        ? "<p>Only the first " + MAX_LINES + " lines of the history and of the ledger are drawn.</p>"
                        : "");
    }

    private String draw(Bar bar, int top) {
        long left = x(bar.startMs());
        long width = Math.max(2, x(bar.endMs()) - left - 1);
        String rectangle =
                "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"><title>%s s: %s</title></rect>"
                        .formatted(
                                bar.kind(),
                                left,
                                top + 2,
                                width,
                                LANE_HEIGHT - 5,
                                Markup.seconds(bar.startMs()),
                                Markup.escape(shortened(bar.detail(), MAX_DETAIL)));
        boolean labelled =
                bar.kind().equals("phase") && width > 7L * bar.detail().length();
        return rectangle
                + (labelled
                        ? "<text x=\"%d\" y=\"%d\">%s</text>".formatted(left + 3, top + 13, Markup.escape(bar.detail()))
                        : "");
    }

    private void add(String lane, Bar bar) {
        lanes.computeIfAbsent(lane, _ -> new ArrayList<>()).add(bar);
    }

    private long x(long timeMs) {
        return LABEL_WIDTH + (WIDTH - LABEL_WIDTH - 20) * timeMs / endMs;
    }

    private static String shortened(String text, int length) {
        return text.length() <= length ? text : text.substring(0, length - 1) + "…";
    }
}
