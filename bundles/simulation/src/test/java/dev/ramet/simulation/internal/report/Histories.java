package dev.ramet.simulation.internal.report;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.sim.Driver;
import dev.ramet.support.Json;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Histories for tests. */
public final class Histories {
    private Histories() {}

    /** Each line is {@code DRIVER ID TYPE OPERATION VALUE}, and comes 10 ms after the last. */
    public static List<HistoryEntry> parse(String lines) {
        List<HistoryEntry> history = new ArrayList<>();
        for (String line : lines.lines().toList()) {
            String[] words = line.split(" ", 5);
            history.add(new HistoryEntry(
                    10L * history.size(),
                    words[0],
                    json(words[1]),
                    Driver.Type.valueOf(words[2].toUpperCase(Locale.ROOT)),
                    words[3],
                    json(words[4])));
        }
        return history;
    }

    public static JsonNode json(String text) {
        try {
            return Json.MAPPER.readTree(text);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
