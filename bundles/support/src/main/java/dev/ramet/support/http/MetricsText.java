package dev.ramet.support.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes Prometheus's text format. Every metric's name gets the prefix {@code ramet_}. */
public final class MetricsText {
    public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private final StringBuilder text = new StringBuilder();
    private String family = "";

    /** Begins a metric. The samples that are added next belong to it. */
    public MetricsText begin(String name, String type, String help) {
        family = "ramet_" + name;
        text.append("# HELP %1$s %2$s\n# TYPE %1$s %3$s\n".formatted(family, help, type));
        return this;
    }

    /** A whole metric of one sample. */
    public MetricsText gauge(String name, String help, long value) {
        return begin(name, "gauge", help).add(value);
    }

    /** Labels are names and values in turn. */
    public MetricsText add(Number value, String... labels) {
        return addPart("", value, labels);
    }

    /** A sample whose name has a suffix, such as a histogram's {@code _bucket}. */
    public MetricsText addPart(String suffix, Number value, String... labels) {
        String pairs = IntStream.range(0, labels.length / 2)
                .mapToObj(index -> labels[2 * index] + "=\"" + escaped(labels[2 * index + 1]) + "\"")
                .collect(Collectors.joining(","));
        text.append(family + suffix + (pairs.isEmpty() ? "" : "{" + pairs + "}") + " " + value + "\n");
        return this;
    }

    public byte[] bytes() {
        return text.toString().getBytes(UTF_8);
    }

    private static String escaped(String value) {
        return value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
    }
}
