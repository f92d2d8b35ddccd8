package dev.ramet.benchmark.internal;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Every timed sample, as dots on a logarithmic axis with one row for each measure. */
final class Plot {
    private static final int WIDTH = 1000;
    private static final int LEFT = 390;
    private static final int RIGHT = 900;
    private static final int TOP = 50;
    private static final int ROW = 24;
    private static final int DECADES = 4;

    private record Series(String name, Samples samples, String colour) {}

    private final List<Series> rows = new ArrayList<>();

    void add(String name, Samples samples) {
        rows.add(new Series(name, samples, "#1a7f37"));
    }

    void addBaseline(String name, Samples samples) {
        rows.add(new Series(name, samples, "#6e7781"));
    }

    void write(Path file, String engine) {
        try {
            Files.writeString(file, svg(engine));
        } catch (IOException e) {
            throw RametException.cannot("write the plot", e);
        }
    }

    String svg(String engine) {
        int bottom = TOP + ROW * rows.size();
        StringBuilder svg = new StringBuilder();
        append(
                svg,
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='13'>",
                WIDTH,
                bottom + 30);
        append(svg, "<rect width='100%%' height='100%%' fill='white'/>");
        append(
                svg,
                "<text x='10' y='24' font-weight='bold'>Latency on %s. Ramet is green, baselines grey; a bar is a median.</text>",
                escape(engine));
        for (int decade = 0; decade <= DECADES; decade++) {
            double millis = Math.pow(10, decade);
            append(svg, "<path d='M%.1f %dV%d' stroke='#d0d7de'/>", x(millis), TOP - 6, bottom);
            append(svg, "<text x='%.1f' y='%d' text-anchor='middle'>%,.0f ms</text>", x(millis), bottom + 18, millis);
        }
        for (int index = 0; index < rows.size(); index++) {
            draw(svg, rows.get(index), TOP + ROW * index + ROW / 2);
        }
        return svg.append("</svg>\n").toString();
    }

    private static void draw(StringBuilder svg, Series row, int y) {
        double median = row.samples().median();
        append(
                svg,
                "<g fill='%s'><text x='%d' y='%d' text-anchor='end'>%s</text>",
                row.colour(),
                LEFT - 10,
                y + 4,
                escape(row.name()));
        row.samples()
                .sorted()
                .forEach(millis -> append(svg, "<circle cx='%.1f' cy='%d' r='4' opacity='.35'/>", x(millis), y));
        append(svg, "<rect x='%.1f' y='%d' width='2' height='18'/>", x(median) - 1, y - 9);
        append(svg, "<text x='%d' y='%d' text-anchor='end'>%,.0f ms</text></g>", WIDTH - 15, y + 4, median);
    }

    private static double x(double millis) {
        return LEFT + (RIGHT - LEFT) * Math.clamp(Math.log10(millis) / DECADES, 0, 1);
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation is Error Prone's own, and no dependency of this bundle.
    private static void append(StringBuilder svg, String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
    }
}
