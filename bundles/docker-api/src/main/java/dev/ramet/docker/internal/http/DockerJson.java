package dev.ramet.docker.internal.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.ramet.api.RametException;
import dev.ramet.support.Json;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Docker's JSON dialect: keys start with a capital. */
public final class DockerJson {
    public static final ObjectMapper MAPPER =
            Json.MAPPER.copy().setPropertyNamingStrategy(PropertyNamingStrategies.UPPER_CAMEL_CASE);
    /** Go's zero time. */
    public static final Instant NEVER = Instant.parse("0001-01-01T00:00:00Z");

    private DockerJson() {}

    /** Go writes null for a list to which nothing was added. */
    public static <T> @Nullable List<T> nullIfEmpty(List<T> items) {
        return items.isEmpty() ? null : items;
    }

    /** Go's form of a set. */
    public static Map<String, Map<String, String>> asKeys(List<String> keys) {
        return keys.stream().distinct().collect(Collectors.toMap(key -> key, _ -> Map.of()));
    }

    public static JsonNode parse(byte[] text, String what) {
        try {
            return MAPPER.readTree(text);
        } catch (IOException e) {
            throw RametException.invalid(what + " is not JSON: "
                    + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
        }
    }
}
