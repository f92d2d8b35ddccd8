package dev.ramet.simulation.internal.file;

import dev.ramet.api.RametException;
import dev.ramet.api.sim.FaultFamily;
import dev.ramet.compose.Value;
import dev.ramet.support.syntax.Quantities;
import java.util.List;
import java.util.stream.Stream;

/** A range of whole numbers, with both ends. A file writes {@code LEAST..MOST}, or one value. */
public record Bounds(long least, long most) {
    static Bounds read(Value value, FaultFamily.Unit unit, Bounds otherwise) {
        return value.optional(text -> {
                    List<Long> ends = Stream.of(text.split("\\.\\.", 2))
                            .map(end -> number(end.strip(), unit))
                            .toList();
                    if (ends.getFirst() > ends.getLast()) {
                        throw RametException.invalid("a range goes from its least value to its greatest");
                    }
                    return new Bounds(ends.getFirst(), ends.getLast());
                })
                .orElse(otherwise);
    }

    Bounds within(long lowest, long highest, Value source) {
        if (least < lowest || most > highest) {
            throw source.error("it must lie between %d and %d".formatted(lowest, highest));
        }
        return this;
    }

    private static long number(String text, FaultFamily.Unit unit) {
        if (text.startsWith("-")) {
            return -number(text.substring(1).replace('-', '?'), unit);
        }
        long number = switch (unit) {
            case MILLISECONDS -> Quantities.duration(text).toMillis();
            case BYTES -> Quantities.bytes(text);
            case NUMBER -> text.matches("[0-9]{1,15}") ? Long.parseLong(text) : Long.MAX_VALUE;
        };
        if (number >= 1L << 50) {
            throw RametException.invalid("\"" + text + "\" is not a whole number of up to 15 digits");
        }
        return number;
    }
}
