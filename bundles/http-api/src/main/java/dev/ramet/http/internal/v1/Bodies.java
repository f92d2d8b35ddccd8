package dev.ramet.http.internal.v1;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import dev.ramet.api.RametException;
import dev.ramet.api.group.Lease;
import dev.ramet.support.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads requests strictly, so that no field is dropped or guessed at. A list or an object that is left out is empty. */
final class Bodies {
    private static final ObjectMapper STRICT = strictMapper();
    private static final long MAX_TTL_SECONDS = Duration.ofDays(3650).toSeconds();
    private static final long MAX_PID = 1 << 22;

    private Bodies() {}

    static <T> T read(byte[] bytes, Class<T> type) {
        JsonNode tree;
        try {
            tree = STRICT.readTree(bytes);
        } catch (IOException e) {
            throw new RametException(
                    RametException.Kind.INVALID,
                    "the request is not JSON: "
                            + (e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.getMessage()),
                    e);
        }
        if (!tree.isObject()) {
            throw RametException.invalid("the request must be a JSON object");
        }
        tree.properties().forEach(field -> requirePlain(field.getKey(), field.getValue()));
        try {
            return STRICT.treeToValue(tree, type);
        } catch (JsonProcessingException e) {
            String field = (e instanceof JsonMappingException mapping
                            ? mapping.getPath()
                            : List.<JsonMappingException.Reference>of())
                    .stream()
                            .map(JsonMappingException.Reference::getFieldName)
                            .filter(Objects::nonNull)
                            .collect(Collectors.joining("."));
            throw new RametException(
                    RametException.Kind.INVALID,
                    e instanceof UnrecognizedPropertyException
                            ? "this request has no field \"" + field + "\""
                            : field + " has the wrong type or is too large",
                    e);
        }
    }

    static <T> T required(String field, @Nullable T value) {
        if (value == null) {
            throw RametException.invalid(field + " is missing");
        }
        return value;
    }

    static long within(String field, long value, long least, long most) {
        if (value < least || value > most) {
            throw RametException.invalid("%s must be from %d to %d".formatted(field, least, most));
        }
        return value;
    }

    static int within(String field, @Nullable Integer value, int least, int most, int unset) {
        return value == null ? unset : (int) within(field, value, least, most);
    }

    static Lease lease(@Nullable Integer ttlSeconds, @Nullable Integer ownerPid) {
        return new Lease(
                ttlSeconds == null ? null : Duration.ofSeconds(within("ttl_seconds", ttlSeconds, 1, MAX_TTL_SECONDS)),
                ownerPid == null ? 0 : within("owner_pid", ownerPid, 1, MAX_PID));
    }

    /** As entries of the form {@code NAME=VALUE}. */
    static List<String> variables(Map<String, String> environment) {
        if (environment.keySet().stream().anyMatch(name -> name.isEmpty() || name.contains("="))) {
            throw RametException.invalid("a variable's name is empty, or holds \"=\"");
        }
        return environment.entrySet().stream()
                .map(variable -> variable.getKey() + "=" + variable.getValue())
                .toList();
    }

    static void requireNoZero(String field, String text) {
        if (text.indexOf(0) >= 0) {
            throw RametException.invalid(field + " holds a zero byte");
        }
    }

    /** Every text but a command's input ends up where a zero byte would cut it short. */
    private static void requirePlain(String field, JsonNode value) {
        if (value.isNull()) {
            throw RametException.invalid(field + " is null, or holds one; leave it out");
        }
        if (!field.equals("input")) {
            requireNoZero(field, value.asText());
        }
        value.fieldNames().forEachRemaining(key -> requireNoZero(field, key));
        value.forEach(part -> requirePlain(field, part));
    }

    private static ObjectMapper strictMapper() {
        ObjectMapper mapper = Json.MAPPER
                .copy()
                .enable(
                        DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                        DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
        for (CoercionInputShape shape : CoercionInputShape.values()) {
            mapper.coercionConfigDefaults().setCoercion(shape, CoercionAction.Fail);
        }
        Stream.of(List.class, Map.class)
                .forEach(type ->
                        mapper.configOverride(type).setSetterInfo(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY)));
        return mapper;
    }
}
