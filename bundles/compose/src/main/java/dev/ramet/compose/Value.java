package dev.ramet.compose;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.RametException;
import dev.ramet.support.Quantities;
import dev.ramet.support.RawText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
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
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/**
 * A value of a YAML file, or the absence of one. Its texts have their variables filled in, and its errors name its line and
 * its key. A mapping remembers which keys were asked for, so that the others can be named.
 */
public final class Value {
    private final Document document;
    private final String path;
    private final int line;
    private final @Nullable Node node;
    private final Set<String> asked = new HashSet<>();
    private @Nullable SequencedMap<String, Value> entries;

    Value(Document document, String path, int line, @Nullable Node node) {
        this.document = document;
        this.path = path;
        this.line = line;
        this.node = node == null || node.getTag().equals(Tag.NULL) ? null : node;
        document.count();
    }

    public boolean isPresent() {
        return node != null;
    }

    public boolean isList() {
        return node instanceof SequenceNode;
    }

    public boolean isMapping() {
        return node instanceof MappingNode;
    }

    public Value get(String key) {
        asked.add(key);
        Value found = pairs().get(key);
        return found != null ? found : new Value(document, below(key), line, null);
    }

    /** In the file's order. For a mapping whose keys are the user's own names. */
    public SequencedMap<String, Value> entries() {
        asked.addAll(pairs().keySet());
        return pairs();
    }

    /** A single value stands for a list of one. */
    public List<Value> items() {
        if (node instanceof SequenceNode list) {
            return list.getValue().stream()
                    .map(item -> new Value(document, path, Document.lineOf(item), item))
                    .toList();
        }
        return node == null ? List.of() : List.of(this);
    }

    public String text() {
        if (!(node instanceof ScalarNode scalar)) {
            throw error(node == null ? "it needs a value" : "it must be a single value, not a list or a mapping");
        }
        return check(() -> document.interpolate(scalar.getValue()));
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
        if (!(node instanceof ScalarNode scalar)) {
            return json.nullNode();
        }
        String text = text();
        if (scalar.isPlain() && text.matches("-?(0|[1-9][0-9]{0,30})(\\.[0-9]{1,30})?")) {
            return text.contains(".")
                    ? DecimalNode.valueOf(new BigDecimal(text))
                    : json.numberNode(new BigInteger(text));
        }
        return scalar.isPlain() && text.matches("true|false")
                ? json.booleanNode(text.equals("true"))
                : json.textNode(text);
    }

    /** A refusal by the work gets this value's place. */
    public <T> T check(Supplier<T> work) {
        try {
            return work.get();
        } catch (Misread e) {
            throw e;
        } catch (RametException e) {
            throw error(String.valueOf(e.getMessage()));
        }
    }

    public RametException error(String problem) {
        return new Misread(place() + ": " + problem);
    }

    /** Notes, for {@link ComposeFile#refuseUnsupported}, each key that has not been asked for. Those that start with x- are anyone's. */
    public void noOtherKeys() {
        pairs().forEach((key, value) -> {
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
        document.unsupported(line, place() + " is not supported" + (hint.isEmpty() ? "" : "; " + hint));
    }

    private String place() {
        return document.name() + ", line " + line + (path.isEmpty() ? "" : ": " + path);
    }

    private String below(String key) {
        return path.isEmpty() ? key : path + "." + key;
    }

    private SequencedMap<String, Value> pairs() {
        if (entries == null) {
            SequencedMap<String, Value> found = new LinkedHashMap<>();
            if (node != null) {
                addPairs(node, found);
            }
            entries = found;
        }
        return entries;
    }

    /** A mapping's own keys win over those that {@code <<} merges in, and of those the first. */
    private void addPairs(Node source, Map<String, Value> found) {
        if (!(source instanceof MappingNode mapping)) {
            throw error("it must be a mapping of keys to values");
        }
        Set<String> own = new HashSet<>();
        List<Node> merged = new ArrayList<>();
        for (NodeTuple pair : mapping.getValue()) {
            if (!(pair.getKeyNode() instanceof ScalarNode key)) {
                throw error("a key must be a single value");
            }
            Value value = new Value(document, below(key.getValue()), Document.lineOf(key), pair.getValueNode());
            if (key.getTag().equals(Tag.MERGE)) {
                merged.addAll(
                        pair.getValueNode() instanceof SequenceNode several
                                ? several.getValue()
                                : List.of(pair.getValueNode()));
            } else if (own.add(key.getValue())) {
                found.putIfAbsent(key.getValue(), value);
            } else {
                throw value.error("it is given twice");
            }
        }
        merged.forEach(other -> addPairs(other, found));
    }

    private static final class Misread extends RametException {
        Misread(String message) {
            super(RawText.tame(message));
        }
    }
}
