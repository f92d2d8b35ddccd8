package dev.ramet.simulation.internal.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.vm.Output;
import dev.ramet.simulation.internal.report.LogEntry;
import dev.ramet.support.Lines;
import java.io.ByteArrayOutputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The latest lines of each service, with the times at which they began. */
public final class ServiceLogs {
    private static final int MAX_LINES = 5000;
    private static final int MAX_LINE_BYTES = 4096;

    private record Source(String service, Output.Stream stream) {}

    private record Unfinished(long timeMs, ByteArrayOutputStream bytes) {}

    private final Map<String, Deque<LogEntry>> lines = new TreeMap<>();
    private final Map<Source, Unfinished> unfinished = new LinkedHashMap<>();

    /** Returns the lines that this output ends. */
    public List<LogEntry> add(String service, long timeMs, Output output) {
        List<LogEntry> ended = new ArrayList<>();
        Source source = new Source(service, output.stream());
        for (byte[] piece : Lines.of(output.bytes())) {
            Unfinished line =
                    unfinished.computeIfAbsent(source, _ -> new Unfinished(timeMs, new ByteArrayOutputStream()));
            line.bytes()
                    .write(
                            piece,
                            0,
                            Math.min(piece.length, MAX_LINE_BYTES - line.bytes().size()));
            if (piece[piece.length - 1] == '\n') {
                unfinished.remove(source);
                ended.add(entry(source, line));
            }
        }
        Deque<LogEntry> own = lines.computeIfAbsent(service, _ -> new ArrayDeque<>());
        own.addAll(ended);
        while (own.size() > MAX_LINES) {
            own.removeFirst();
        }
        return ended;
    }

    /** Counts the lines so far from another zero. */
    public void shift(long millis) {
        lines.replaceAll((_, own) -> own.stream()
                .map(line -> new LogEntry(line.timeMs() + millis, line.service(), line.text()))
                .collect(Collectors.toCollection(ArrayDeque::new)));
        unfinished.replaceAll((_, line) -> new Unfinished(line.timeMs() + millis, line.bytes()));
    }

    /** In the order of their times. */
    public List<LogEntry> all() {
        return Stream.concat(
                        lines.values().stream().flatMap(Deque::stream),
                        unfinished.entrySet().stream().map(line -> entry(line.getKey(), line.getValue())))
                .sorted(Comparator.comparingLong(LogEntry::timeMs))
                .toList();
    }

    public String textOf(String service) {
        return all().stream()
                .filter(line -> line.service().equals(service))
                .map(line -> line.text() + "\n")
                .collect(Collectors.joining());
    }

    private static LogEntry entry(Source source, Unfinished line) {
        return new LogEntry(
                line.timeMs(), source.service(), line.bytes().toString(UTF_8).stripTrailing());
    }
}
