package dev.ramet.support;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.OutputReader;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;

/** The lines of a log that began in a span of time. A line that was written in pieces is kept or left out whole. */
final class TimedLines implements OutputReader {
    private static final DateTimeFormatter NANOSECONDS =
            new DateTimeFormatterBuilder().appendInstant(9).appendLiteral(' ').toFormatter();

    private final OutputReader log;
    private final LogQuery query;

    /** For each stream that is in mid-line, whether that line is kept. */
    private final Map<Output.Stream, Boolean> unfinished = new EnumMap<>(Output.Stream.class);

    private boolean sawEarlier;

    TimedLines(OutputReader log, LogQuery query) {
        this.log = log;
        this.query = query;
    }

    @Override
    public Optional<Output> next() {
        for (Optional<Output> output = log.next(); output.isPresent(); output = log.next()) {
            Instant time = output.get().time().orElseThrow();
            sawEarlier |= time.isBefore(query.since());
            if (time.isAfter(query.until()) && !unfinished.containsValue(true)) {
                break;
            }
            ByteBuffer kept = select(output.get(), time);
            if (kept.hasRemaining()) {
                return Optional.of(output.get().with(kept));
            }
        }
        return Optional.empty();
    }

    private ByteBuffer select(Output output, Instant time) {
        boolean inSpan = !time.isBefore(query.since()) && !time.isAfter(query.until());
        byte[] stamp = query.timestamps() ? NANOSECONDS.format(time).getBytes(US_ASCII) : new byte[0];
        ByteArrayOutputStream kept = new ByteArrayOutputStream();
        for (byte[] line : Lines.of(output.bytes())) {
            Boolean continued = unfinished.remove(output.stream());
            boolean keep = continued == null ? inSpan : continued;
            if (keep && continued == null) {
                kept.writeBytes(stamp);
            }
            if (keep) {
                kept.writeBytes(line);
            }
            if (line[line.length - 1] != '\n') {
                unfinished.put(output.stream(), keep);
            }
        }
        return ByteBuffer.wrap(kept.toByteArray());
    }

    @Override
    public long droppedBytes() {
        return sawEarlier ? 0 : log.droppedBytes();
    }

    @Override
    public void close() {
        log.close();
    }
}
