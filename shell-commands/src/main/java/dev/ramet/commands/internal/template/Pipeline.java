package dev.ramet.commands.internal.template;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.ramet.api.RametException;
import dev.ramet.support.Json;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What stands in one action: commands joined by bars, each a value or a function with its arguments. */
final class Pipeline {
    private static final int MAX_TOKENS = 256;
    private static final Pattern TOKEN =
            Pattern.compile("\\G\\s*+(\"(?:[^\"\\\\]|\\\\.)*+\"|`[^`]*+`|\\)[.\\w]*+|[(|]|[^\\s()|\"`]++)");

    private final List<String> tokens;

    Pipeline(String text) {
        List<MatchResult> found = TOKEN.matcher(text).results().toList();
        if (!text.substring(found.isEmpty() ? 0 : found.getLast().end()).isBlank()) {
            throw error("a quote is not closed");
        }
        tokens = found.stream().map(token -> token.group(1)).toList();
        if (tokens.isEmpty() || tokens.size() > MAX_TOKENS) {
            throw error("an action has from 1 to " + MAX_TOKENS + " words");
        }
    }

    static RametException error(String problem) {
        return RametException.invalid("in the template, " + problem);
    }

    JsonNode evaluate(Map<String, JsonNode> scope) {
        Deque<String> rest = new ArrayDeque<>(tokens);
        JsonNode value = commands(rest, scope);
        if (!rest.isEmpty()) {
            throw error("a bracket is not opened");
        }
        return value;
    }

    /** Each command's value is the last argument of the next. */
    private static JsonNode commands(Deque<String> rest, Map<String, JsonNode> scope) {
        JsonNode value = command(rest, scope, List.of());
        while ("|".equals(rest.peek())) {
            rest.remove();
            value = command(rest, scope, List.of(value));
        }
        return value;
    }

    private static JsonNode command(Deque<String> rest, Map<String, JsonNode> scope, List<JsonNode> piped) {
        String function = String.valueOf(rest.peek()).matches("(?!true$|false$|nil$|null$)[a-z]+") ? rest.remove() : "";
        List<JsonNode> arguments = new ArrayList<>();
        while (!rest.isEmpty() && !rest.element().matches("[|)].*")) {
            arguments.add(operand(rest, scope));
        }
        arguments.addAll(piped);
        if (function.isEmpty() && arguments.size() != 1) {
            throw error("only a function takes arguments");
        }
        return function.isEmpty() ? arguments.getFirst() : Functions.call(function, arguments);
    }

    private static JsonNode operand(Deque<String> rest, Map<String, JsonNode> scope) {
        String token = rest.remove();
        if (token.equals("(")) {
            JsonNode inner = commands(rest, scope);
            if (rest.isEmpty()) {
                throw error("a bracket is not closed");
            }
            return fields(inner, rest.remove().substring(1));
        } else if (token.startsWith(".") || token.startsWith("$")) {
            String root = token.startsWith(".") ? "." : token.split("\\.", 2)[0];
            return fields(
                    Optional.ofNullable(scope.get(root)).orElseThrow(() -> error(root + " is not defined")),
                    token.substring(root.length()));
        } else if (token.startsWith("`")) {
            return TextNode.valueOf(token.substring(1, token.length() - 1));
        }
        try {
            return Json.MAPPER.readTree(token.equals("nil") ? "null" : token);
        } catch (IOException e) {
            throw error(token + " is no field, text or number");
        }
    }

    /** Go's own names differ in case from the keys of the JSON, as ID does from Id. */
    private static JsonNode fields(JsonNode from, String path) {
        JsonNode value = from;
        for (String name :
                Stream.of(path.split("\\.")).filter(part -> !part.isEmpty()).toList()) {
            JsonNode owner = value;
            value = owner.has(name)
                    ? owner.get(name)
                    : owner.propertyStream()
                            .filter(entry -> entry.getKey().equalsIgnoreCase(name))
                            .map(Map.Entry::getValue)
                            .findFirst()
                            .orElseThrow(() -> error("there is no field " + name + "; {{json .}} shows them"));
        }
        return value;
    }
}
