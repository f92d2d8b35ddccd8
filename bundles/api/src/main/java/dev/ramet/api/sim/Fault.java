package dev.ramet.api.sim;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One planned fault. Times count from the start of the drivers.
 *
 * @param dependency the other end of an edge; null for a fault of one service
 * @param parameters in milliseconds, bytes a second, or as plain numbers
 */
public record Fault(
        String family,
        String service,
        @Nullable String dependency,
        long startMs,
        long lengthMs,
        Map<String, Long> parameters) {
    public Fault {
        requireNonNull(family);
        requireNonNull(service);
        parameters = Map.copyOf(parameters);
    }

    public long parameter(String name) {
        return Optional.ofNullable(parameters.get(name))
                .orElseThrow(() -> RametException.invalid("the fault " + family + " lacks its " + name));
    }

    /** Such as {@code stall api>db}. */
    public String label() {
        return family + " " + service + (dependency == null ? "" : ">" + dependency);
    }
}
