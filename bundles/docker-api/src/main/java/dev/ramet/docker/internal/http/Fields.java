package dev.ramet.docker.internal.http;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.ramet.api.RametException;
import dev.ramet.api.vm.TerminalSize;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * An object in a request, with keys in any letter case, as Go reads them. It remembers which were read, so that
 * {@link #refuseTheRest} can refuse whatever else asks for something.
 */
public final class Fields {
    private final String place;
    private final Map<String, JsonNode> unread = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    private final List<Fields> children = new ArrayList<>();

    public Fields(String place, JsonNode object) {
        this.place = place;
        if (!object.isObject() && !isAbsent(object)) {
            throw RametException.invalid((place.isEmpty() ? "the request" : place) + " must be an object");
        }
        object.forEachEntry(unread::put);
    }

    /** Whether it is there, even if empty. */
    public boolean has(String key) {
        return !isAbsent(unread.getOrDefault(key, MissingNode.getInstance()));
    }

    /** As it was sent. It still has to be read. */
    public JsonNode peek(String key) {
        return unread.getOrDefault(key, MissingNode.getInstance());
    }

    public String text(String key) {
        return asText(key, take(key));
    }

    public boolean flag(String key) {
        return typed(key, take(key), JsonNode::isBoolean, "true or false").asBoolean();
    }

    public long number(String key) {
        return typed(key, take(key), value -> value.isIntegralNumber() && value.canConvertToLong(), "a whole number")
                .asLong();
    }

    /** One text stands for a list of it. */
    public List<String> texts(String key) {
        JsonNode value = take(key);
        return value.isTextual()
                ? List.of(asText(key, value))
                : list(key, value).map(item -> asText(key, item)).toList();
    }

    /** Given as rows and columns. */
    public TerminalSize size(String key) {
        JsonNode pair = typed(key, take(key), JsonNode::isArray, "a list");
        return new TerminalSize(
                Math.clamp(pair.path(0).asInt(), 0, 0xFFFF),
                Math.clamp(pair.path(1).asInt(), 0, 0xFFFF));
    }

    public Map<String, String> textsByKey(String key) {
        return entries(key, (_, value) -> asText(key, value));
    }

    public List<String> keys(String key) {
        return List.copyOf(entries(key, (name, _) -> name).keySet());
    }

    public Fields object(String key) {
        return child(key, take(key));
    }

    public List<Fields> objects(String key) {
        return objects(key, take(key));
    }

    public Map<String, Fields> objectByKey(String key) {
        return entries(key, (name, value) -> child(key + "." + name, value));
    }

    public Map<String, List<Fields>> objectsByKey(String key) {
        return entries(key, (name, value) -> objects(key + "." + name, value));
    }

    /** For those that only a client reads, or that make no difference. */
    public void ignore(String... keys) {
        Stream.of(keys).forEach(unread::remove);
    }

    /** These values mean what Ramet does anyway. */
    public void allow(String key, String... values) {
        if (List.of(values)
                .contains(unread.getOrDefault(key, MissingNode.getInstance()).asText())) {
            unread.remove(key);
        }
    }

    public void refuse(String key, String reason) {
        if (asksForSomething(take(key))) {
            throw RametException.invalid(name(key) + " is not supported: " + reason);
        }
    }

    public void refuseTheRest() {
        List<String> rest = rest().toList();
        if (!rest.isEmpty()) {
            throw RametException.invalid("Ramet does not support " + String.join(", ", rest)
                    + ", and ignoring that could change the result");
        }
    }

    private Stream<String> rest() {
        return Stream.concat(
                unread.entrySet().stream()
                        .filter(entry -> asksForSomething(entry.getValue()))
                        .map(entry -> name(entry.getKey())),
                children.stream().flatMap(Fields::rest));
    }

    /** Go's clients send every field, with its zero value. */
    private static boolean asksForSomething(JsonNode value) {
        return switch (value.getNodeType()) {
            case BOOLEAN -> value.booleanValue();
            case NUMBER -> value.doubleValue() != 0;
            case STRING -> !value.textValue().isEmpty();
            default -> !value.isEmpty();
        };
    }

    private <T> Map<String, T> entries(String key, BiFunction<String, JsonNode, T> read) {
        Map<String, T> entries = new LinkedHashMap<>();
        typed(key, take(key), JsonNode::isObject, "an object")
                .forEachEntry((name, value) -> entries.put(name, read.apply(name, value)));
        return entries;
    }

    private List<Fields> objects(String key, JsonNode value) {
        return list(key, value).map(item -> child(key, item)).toList();
    }

    private Stream<JsonNode> list(String key, JsonNode value) {
        return typed(key, value, JsonNode::isArray, "a list").valueStream();
    }

    private Fields child(String key, JsonNode value) {
        children.add(new Fields(name(key), value));
        return children.getLast();
    }

    private String asText(String key, JsonNode value) {
        return typed(key, value, text -> text.isTextual() && text.textValue().indexOf(0) < 0, "text, with no zero byte")
                .asText("");
    }

    private JsonNode typed(String key, JsonNode value, Predicate<JsonNode> fits, String what) {
        if (!isAbsent(value) && !fits.test(value)) {
            throw RametException.invalid(name(key) + " must be " + what);
        }
        return value;
    }

    private JsonNode take(String key) {
        return Objects.requireNonNullElse(unread.remove(key), MissingNode.getInstance());
    }

    private String name(String key) {
        return place.isEmpty() ? key : place + "." + key;
    }

    private static boolean isAbsent(JsonNode value) {
        return value.isNull() || value.isMissingNode();
    }
}
