package dev.ramet.simulation.internal.report;

import dev.ramet.simulation.internal.report.Lane.Bar;
import dev.ramet.simulation.internal.report.Lane.Kind;
import java.util.BitSet;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Draws lanes along an axis, as SVG on one line. A lane with too many bars shows only where each kind of them lies. */
record Timeline(List<Lane> lanes, Axis axis, Detail detail) {
    private static final int WIDTH = 1100;
    private static final int LANE_HEIGHT = 22;
    private static final int BAR_HEIGHT = 15;
    private static final int MAX_LABEL = 26;
    private static final int MAX_TITLE = 160;

    /** From the start of the drivers to the last thing that happened. */
    static Timeline whole(List<Lane> lanes, Detail detail) {
        long end = lanes.stream()
                .flatMap(lane -> lane.bars().stream())
                .mapToLong(Bar::endMs)
                .max()
                .orElse(0);
        return new Timeline(lanes, new Axis(0, end), detail);
    }

    String svg() {
        List<Lane> visible = lanes.stream()
                .map(lane -> new Lane(
                        lane.name(),
                        lane.bars().stream()
                                .filter(bar -> axis.shows(bar.startMs(), bar.endMs()))
                                .sorted(Comparator.comparing(Bar::kind))
                                .toList()))
                .filter(lane -> !lane.bars().isEmpty())
                .toList();
        int height = LANE_HEIGHT * visible.size();
        StringBuilder svg = new StringBuilder("<svg viewBox=\"0 0 %s %s\" role=\"img\" aria-label=\"Timeline\">"
                .formatted(WIDTH, height + LANE_HEIGHT));
        svg.append(shade(visible, height));
        axis.ticks()
                .forEach(time -> svg.append(
                        "<path class=\"rule\" d=\"M%1$s 0v%2$s\"/><text class=\"tick\" x=\"%1$s\" y=\"%3$s\">%4$s</text>"
                                .formatted(axis.x(time), height, height + 15, Axis.label(time))));
        int most = mostBarsInALane(visible);
        int top = 0;
        for (Lane lane : visible) {
            svg.append("<g transform=\"translate(0 %s)\"><text y=\"12\">%s</text>%s</g>"
                    .formatted(top + 3, Markup.brief(lane.name(), MAX_LABEL), draw(lane, most)));
            top += LANE_HEIGHT;
        }
        return (svg + "</svg>").replace("\n", "&#10;");
    }

    /** The sparse lanes are drawn bar by bar, as many of them as the detail allows. */
    private int mostBarsInALane(List<Lane> visible) {
        int left = detail.bars();
        for (int size :
                visible.stream().mapToInt(lane -> lane.bars().size()).sorted().toArray()) {
            left -= size;
            if (left < 0) {
                return size - 1;
            }
        }
        return detail.bars();
    }

    /** A fault's time is shaded behind every lane, which shows what it met. */
    private String shade(List<Lane> visible, int height) {
        BitSet columns = new BitSet();
        visible.stream()
                .flatMap(lane -> lane.bars().stream())
                .filter(bar -> bar.kind() == Kind.FAULT)
                .forEach(bar -> cover(columns, bar, 1));
        return strip("shade", columns, 0, height);
    }

    private String draw(Lane lane, int most) {
        if (lane.bars().size() <= most) {
            return lane.bars().stream().map(this::draw).collect(Collectors.joining());
        }
        Map<Kind, BitSet> covered = new EnumMap<>(Kind.class);
        StringBuilder guilty = new StringBuilder();
        for (Bar bar : lane.bars()) {
            if (bar.kind() == Kind.GUILTY) {
                guilty.append(draw(bar));
            } else {
                cover(covered.computeIfAbsent(bar.kind(), _ -> new BitSet()), bar, detail.cell());
            }
        }
        // Outcomes lie one below the other, so that a rare one is not hidden.
        return covered.entrySet().stream()
                        .map(kind -> switch (kind.getKey()) {
                            case OK -> strip("ok", kind.getValue(), 0, 7);
                            case FAIL -> strip("fail", kind.getValue(), 7, 4);
                            case INFO -> strip("info", kind.getValue(), 11, 4);
                            default -> strip(Markup.word(kind.getKey()), kind.getValue(), 0, BAR_HEIGHT);
                        })
                        .collect(Collectors.joining())
                + guilty;
    }

    private String draw(Bar bar) {
        int left = axis.x(bar.startMs());
        int width = Math.max(2, axis.x(bar.endMs()) - left - 1);
        // A frame around the operation's own bar, which can be seen however short that is.
        int margin = bar.kind() == Kind.GUILTY ? 3 : 0;
        String text = bar.text().get();
        String rectangle =
                "<rect class=\"%s\" x=\"%s\" y=\"%s\" width=\"%s\" height=\"%s\"><title>%s s: %s</title></rect>"
                        .formatted(
                                Markup.word(bar.kind()),
                                left - margin,
                                -margin,
                                width + 2 * margin,
                                BAR_HEIGHT + 2 * margin,
                                Markup.moment(bar.startMs()),
                                Markup.brief(text, MAX_TITLE));
        return bar.kind() == Kind.PHASE && width > 7 * text.length() + 4
                ? rectangle + "<text x=\"%s\" y=\"12\">%s</text>".formatted(left + 4, Markup.escape(text))
                : rectangle;
    }

    private void cover(BitSet columns, Bar bar, int cell) {
        int first = axis.x(bar.startMs()) / cell;
        columns.set(first * cell, (Math.max(first, axis.x(bar.endMs()) / cell) + 1) * cell);
    }

    private static String strip(String style, BitSet columns, int top, int height) {
        StringBuilder path = new StringBuilder();
        int start = columns.nextSetBit(0);
        while (start >= 0) {
            int end = columns.nextClearBit(start);
            path.append("M%s %sH%sv%sH%1$sz".formatted(start, top, end, height));
            start = columns.nextSetBit(end);
        }
        return path.isEmpty() ? "" : "<path class=\"%s\" d=\"%s\"/>".formatted(style, path);
    }
}
