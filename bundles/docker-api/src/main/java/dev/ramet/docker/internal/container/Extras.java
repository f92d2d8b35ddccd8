package dev.ramet.docker.internal.container;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.Json;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What Docker says of a container that Ramet has no place for. It is kept as JSON in a label, which clients never see.
 *
 * @param entrypointWords how many of the command's words are the entrypoint
 * @param inputOnce whether the workload's input ends with the first client's
 * @param stopSignal empty for the image's
 */
public record Extras(
        int entrypointWords,
        List<String> exposedPorts,
        boolean attachInput,
        boolean inputOnce,
        String stopSignal,
        @Nullable Integer stopTimeout,
        Wishes wishes) {
    /** The name carries the format's version. */
    private static final String LABEL = "ramet.docker.v1";

    private static final Extras NONE = new Extras(0, List.of(), false, false, "", null, Wishes.NONE);

    public Extras {
        // Absent from older labels.
        wishes = Objects.requireNonNullElse(wishes, Wishes.NONE);
        exposedPorts = List.copyOf(exposedPorts);
        requireNonNull(stopSignal);
    }

    VmSpec.Stopping stopping() {
        return new VmSpec.Stopping(
                stopSignal.isEmpty() ? 0 : Signals.parse(stopSignal),
                stopTimeout == null ? null : LifeRoutes.grace(stopTimeout));
    }

    static Extras in(Map<String, String> labels) {
        try {
            return Objects.requireNonNullElse(
                    Json.MAPPER.readValue(labels.getOrDefault(LABEL, "null"), Extras.class), NONE);
        } catch (JsonProcessingException e) {
            return NONE;
        }
    }

    public static Map<String, String> without(Map<String, String> labels) {
        Map<String, String> own = new TreeMap<>(labels);
        own.remove(LABEL);
        return own;
    }

    Map<String, String> addTo(Map<String, String> labels) {
        Map<String, String> all = new TreeMap<>(labels);
        all.put(LABEL, Json.MAPPER.valueToTree(this).toString());
        return all;
    }
}
