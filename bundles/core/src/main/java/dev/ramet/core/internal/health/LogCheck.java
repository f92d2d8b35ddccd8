package dev.ramet.core.internal.health;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.HealthLog;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.OutputReader;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** Healthy from the moment that a line of the output matches. */
record LogCheck(Pattern pattern, Supplier<OutputReader> log) implements Check {
    private static final int MAX_LINE_BYTES = 16 * 1024;

    static Pattern parse(String expression) {
        try {
            return Pattern.compile(expression);
        } catch (PatternSyntaxException e) {
            throw new RametException(
                    RametException.Kind.INVALID,
                    "\"" + expression + "\" is not a regular expression: " + e.getDescription(),
                    e);
        }
    }

    @Override
    public HealthLog.Probe run() {
        Instant start = Instant.now();
        Map<Output.Stream, ByteArrayOutputStream> lines = new EnumMap<>(Output.Stream.class);
        try (OutputReader reader = log.get()) {
            for (Optional<Output> output = reader.next(); output.isPresent(); output = reader.next()) {
                if (matches(
                        output.get().bytes(),
                        lines.computeIfAbsent(output.get().stream(), _ -> new ByteArrayOutputStream()))) {
                    return new HealthLog.Probe(start, Instant.now(), 0, "a line matched " + pattern);
                }
            }
        }
        return new HealthLog.Probe(start, Instant.now(), 1, "no line matched " + pattern);
    }

    private boolean matches(ByteBuffer bytes, ByteArrayOutputStream line) {
        while (bytes.hasRemaining()) {
            byte next = bytes.get();
            if (next == '\n') {
                if (pattern.matcher(line.toString(UTF_8)).find()) {
                    return true;
                }
                line.reset();
            } else if (line.size() < MAX_LINE_BYTES) {
                line.write(next);
            }
        }
        return false;
    }
}
