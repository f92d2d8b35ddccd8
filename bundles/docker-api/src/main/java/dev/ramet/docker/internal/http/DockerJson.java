package dev.ramet.docker.internal.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.ramet.support.Json;
import java.io.IOException;
import java.time.Instant;

/** Docker's JSON dialect: keys start with a capital. */
public final class DockerJson {
    public static final ObjectMapper MAPPER =
            Json.MAPPER.copy().setPropertyNamingStrategy(PropertyNamingStrategies.UPPER_CAMEL_CASE);
    /** Go's zero time. */
    public static final Instant NEVER = Instant.parse("0001-01-01T00:00:00Z");

    private DockerJson() {}

    static JsonNode parse(byte[] text, String what) {
        try {
            return MAPPER.readTree(text);
        } catch (IOException e) {
            throw DockerError.invalid(what + " is not JSON: "
                    + String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
        }
    }
}
