package dev.ramet.compose;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.support.Json;
import dev.ramet.support.syntax.Quantities;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A value of a project's merged files, or the absence of one. Its texts have their variables filled in, and its errors name its line and
 * its key. A mapping remembers which keys were asked for, so that the others can be named.
 */
public final class Value {
    private final Tree tree;
    private final UnsupportedKeys unsupported;
    private final Set<String> asked = new HashSet<>();
    private @Nullable SequencedMap<String, Value> entries;

    Value(Tree tree, UnsupportedKeys unsupported) {
        this.tree = tree;
        this.unsupported = unsupported;
    }

    /** The reverse of {@link #json}, for a section whose variables have been filled in. */
    public static Value ofJson(String key, String json) {
        Tree.Place place = new Tree.Place(key, 1, List.of(), new Scope(Path.of(""), Map.of(), Progress.SILENT));
        try {
            JsonNode node = Json.MAPPER
                    .reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                    .without(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
                    .readTree(json);
            return new Value(treeOf(node, place), new UnsupportedKeys());
        } catch (JsonProcessingException e) {
            throw place.error(e.getOriginalMessage());
        }
    }

    private static Tree treeOf(JsonNode node, Tree.Place place) {
        if (node.isObject()) {
            SequencedMap<String, Tree> entries = new LinkedHashMap<>();
            node.forEachEntry((key, value) -> entries.put(key, treeOf(value, place.below(key))));
            return new Tree.Mapping(place, entries);
        }
        if (node.isArray()) {
            return new Tree.Sequence(
                    place, node.valueStream().map(item -> treeOf(item, place)).toList());
        }
        String text = node.isBigDecimal() ? node.decimalValue().toPlainString() : node.asText();
        return node.isNull() ? new Tree.Nothing(place) : new Tree.Scalar(place, text, !node.isTextual());
    }

    public boolean isPresent() {
        return !(tree instanceof Tree.Nothing);
    }

    public boolean isList() {
        return tree instanceof Tree.Sequence;
    }

    public boolean isMapping() {
        return tree instanceof Tree.Mapping;
    }

    public Value get(String key) {
        asked.add(key);
        Value found = children().get(key);
        return found != null ? found : new Value(new Tree.Nothing(tree.place().below(key)), unsupported);
    }

    /** In the file's order. For a mapping whose keys are the user's own names. */
    public SequencedMap<String, Value> entries() {
        asked.addAll(children().keySet());
        return children();
    }

    /** A single value stands for a list of one. */
    public List<Value> items() {
        if (tree instanceof Tree.Sequence list) {
            return list.items().stream()
                    .map(item -> new Value(item, unsupported))
                    .toList();
        }
        return isPresent() ? List.of(this) : List.of();
    }

    public String text() {
        if (!(tree instanceof Tree.Scalar scalar)) {
            throw error(isPresent() ? "it must be a single value, not a list or a mapping" : "it needs a value");
        }
        return scalar.text();
    }

    /** From the folder of the file that it stands in. */
    Path path() {
        return as(scope()::resolve);
    }

    Scope scope() {
        return tree.place().scope();
    }

    /** For an item whose short form is a single value, and so has none of the long form's keys. */
    Value orEmptyMapping() {
        return isMapping() ? this : new Value(new Tree.Nothing(tree.place()), unsupported);
    }

    <T> T withTexts(Function<List<String>, T> use) {
        return check(() -> use.apply(texts()));
    }

    /** A mapping of texts. A key with no value gets what the function gives, if anything. */
    Map<String, String> pairs(Function<String, Optional<String>> ifBare) {
        Map<String, String> pairs = new LinkedHashMap<>();
        entries()
                .forEach((key, given) -> given.optional(text -> text)
                        .or(() -> ifBare.apply(key))
                        .ifPresent(text -> pairs.put(key, text)));
        return pairs;
    }

    Map<String, String> variables() {
        return pairs(key -> Optional.ofNullable(get(key).scope().variables().get(key)));
    }

    Map<String, String> labels() {
        return pairs(_ -> Optional.of(""));
    }

    public List<String> texts() {
        return items().stream().map(Value::text).toList();
    }

    public <T> T as(Function<String, T> parse) {
        String text = text();
        return check(() -> parse.apply(text));
    }

    public <T> Optional<T> optional(Function<String, T> parse) {
        return isPresent() ? Optional.of(as(parse)) : Optional.empty();
    }

    public String textOr(String otherwise) {
        return isPresent() ? text() : otherwise;
    }

    public boolean flagOr(boolean otherwise) {
        return switch (textOr("" + otherwise).toLowerCase(Locale.ROOT)) {
            case "true", "yes", "on" -> true;
            case "false", "no", "off" -> false;
            default -> throw error("\"" + text() + "\" is neither true nor false");
        };
    }

    public int numberOr(int otherwise, int least, int most) {
        String text = textOr("" + otherwise);
        if (!text.matches("-?[0-9]{1,10}") || Long.parseLong(text) < least || Long.parseLong(text) > most) {
            throw error("\"%s\" is not a whole number from %d to %d".formatted(text, least, most));
        }
        return Integer.parseInt(text);
    }

    public Duration durationOr(Duration otherwise) {
        return optional(Quantities::duration).orElse(otherwise);
    }

    /** Plain scalars that are numbers or truth values become those. */
    public JsonNode json() {
        JsonNodeFactory json = JsonNodeFactory.instance;
        if (isMapping()) {
            ObjectNode object = json.objectNode();
            entries().forEach((key, value) -> object.set(key, value.json()));
            return object;
        }
        if (isList()) {
            return json.arrayNode().addAll(items().stream().map(Value::json).toList());
        }
        if (!(tree instanceof Tree.Scalar scalar)) {
            return json.nullNode();
        }
        String text = text();
        if (scalar.plain() && text.matches("-?(0|[1-9][0-9]{0,30})(\\.[0-9]{1,30})?")) {
            return text.contains(".")
                    ? DecimalNode.valueOf(new BigDecimal(text))
                    : json.numberNode(new BigInteger(text));
        }
        return scalar.plain() && text.matches("true|false")
                ? json.booleanNode(text.equals("true"))
                : json.textNode(text);
    }

    /** A refusal by the work gets this value's place. */
    public <T> T check(Supplier<T> work) {
        return tree.place().check(work);
    }

    public RametException error(String problem) {
        return tree.place().error(problem);
    }

    /** Notes, for {@link ComposeFile#refuseUnsupported}, each key that has not been asked for. Those that start with x- are anyone's. */
    public void noOtherKeys() {
        children().forEach((key, value) -> {
            if (!asked.contains(key) && !key.startsWith("x-")) {
                value.unsupported(asked.stream()
                        .filter(key::equalsIgnoreCase)
                        .findAny()
                        .map(known -> "keys are in lower case: " + known)
                        .orElse(""));
            }
        });
    }

    void unsupported(String hint) {
        unsupported.add(tree.place(), hint);
    }

    private SequencedMap<String, Value> children() {
        if (entries == null) {
            SequencedMap<String, Value> found = new LinkedHashMap<>();
            if (isPresent()) {
                YamlFile.asMapping(tree)
                        .entries()
                        .forEach((key, value) -> found.put(key, new Value(value, unsupported)));
            }
            entries = found;
        }
        return entries;
    }
}
