package dev.ramet.e2b.internal.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.deser.DeserializationProblemHandler;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.RametException;
import dev.ramet.support.Json;
import dev.ramet.support.http.Exchange;
import java.io.CharConversionException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads requests into records whose components have E2B's names, and writes answers. A field that no record has is refused by name. */
public final class Wire {
    public static final String JSON = "application/json";

    private static final ObjectMapper MAPPER = JsonMapper.builder(
                    JsonFactory.builder().streamReadConstraints(Json.LIMITS).build())
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT, DeserializationFeature.WRAP_EXCEPTIONS)
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .addHandler(new DeserializationProblemHandler() {
                @Override
                public boolean handleUnknownProperty(
                        DeserializationContext context,
                        JsonParser parser,
                        JsonDeserializer<?> deserializer,
                        Object bean,
                        String name)
                        throws IOException {
                    JsonNode value = context.readTree(parser);
                    if (value.isNull() || (value.isContainerNode() && value.isEmpty())) {
                        return true;
                    }
                    throw unsupported(name);
                }
            })
            .build();

    private Wire() {}

    public static ObjectNode object() {
        return MAPPER.createObjectNode();
    }

    public static ArrayNode array(List<? extends JsonNode> items) {
        return MAPPER.createArrayNode().addAll(items);
    }

    public static byte[] body(Exchange exchange) throws IOException {
        return exchange.body(Exchange.MAX_JSON_BYTES).readAllBytes();
    }

    public static <T> T read(Exchange exchange, Class<T> type) throws IOException {
        return read(body(exchange), type);
    }

    /** No content stands for an object with no fields. */
    public static <T> T read(byte[] json, Class<T> type) throws IOException {
        try {
            return required("a JSON object", MAPPER.readValue(json.length == 0 ? "{}".getBytes(UTF_8) : json, type));
        } catch (JsonMappingException e) {
            String field = e.getPath().stream()
                    .map(step -> requireNonNullElse(step.getFieldName(), Integer.toString(step.getIndex())))
                    .collect(Collectors.joining("."));
            throw RametException.invalid(
                    field.isEmpty() ? "the request is not a JSON object" : field + " has a value of the wrong kind");
        } catch (JsonProcessingException e) {
            throw RametException.invalid("the request is not JSON: " + e.getOriginalMessage());
        } catch (CharConversionException e) {
            throw RametException.invalid("the request is not JSON in UTF-8");
        }
    }

    public static <T> T required(String field, @Nullable T value) {
        if (value == null) {
            throw RametException.invalid("the request lacks " + field);
        }
        return value;
    }

    /** JSON may have a null among them. */
    public static List<String> texts(String field, @Nullable List<String> values) {
        List<String> given = requireNonNullElse(values, List.of());
        given.forEach(value -> required("a text in " + field, value));
        return given;
    }

    /** As entries of the form {@code NAME=VALUE}. */
    public static List<String> environment(@Nullable Map<String, String> variables) {
        List<String> entries = new ArrayList<>();
        requireNonNullElse(variables, Map.<String, String>of()).forEach((name, value) -> {
            String entry = name + "=" + required("a value for the variable " + name, value);
            if (name.isEmpty() || name.contains("=") || entry.contains("\0")) {
                throw RametException.invalid("the variable \"" + name + "\" has no name, a = in its name, or a NUL");
            }
            entries.add(entry);
        });
        return entries;
    }

    public static RametException unsupported(String what) {
        return RametException.unsupported("Ramet does not support " + what);
    }

    public static byte[] bytes(JsonNode content) throws IOException {
        return MAPPER.writeValueAsBytes(content);
    }

    public static void reply(Exchange exchange, int status, JsonNode content) throws IOException {
        exchange.reply(status, JSON, bytes(content));
    }

    /** An error as E2B has it outside Connect's calls. */
    public static ObjectNode error(int status, @Nullable String message) {
        return object().put("code", status).put("message", message);
    }
}
