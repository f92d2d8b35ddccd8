package dev.ramet.sdk;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** As much JSON as the API needs, since this jar has no dependencies. A number or a truth value is kept as its text. */
record Json(@Nullable Object value) {
    private static final Json NULL = new Json(null);

    /** All the values of a text, such as one on each line. It throws {@link IllegalArgumentException} if the last is cut off. */
    static List<Json> parse(String text) {
        Parser parser = new Parser(text);
        List<Json> values = new ArrayList<>();
        while (parser.hasMore()) {
            values.add(parser.value());
        }
        return values;
    }

    /** Of maps, lists, strings, numbers and truth values. */
    static String write(Object value) {
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream()
                    .map(field -> write(field.getKey()) + ":" + write(field.getValue()))
                    .collect(Collectors.joining(",", "{", "}"));
        } else if (value instanceof List<?> list) {
            return list.stream().map(Json::write).collect(Collectors.joining(",", "[", "]"));
        } else if (value instanceof String text) {
            return text.chars()
                    .mapToObj(letter -> letter < ' ' || letter > '~' || letter == '"' || letter == '\\'
                            ? String.format("\\u%04x", letter)
                            : Character.toString(letter))
                    .collect(Collectors.joining("", "\"", "\""));
        }
        return value.toString();
    }

    boolean isPresent() {
        return value != null;
    }

    /** A field that is missing is null. */
    Json get(String name) {
        return value instanceof Map<?, ?> fields && fields.get(name) instanceof Json field ? field : NULL;
    }

    List<Json> items() {
        return ((List<?>) required()).stream().map(Json.class::cast).toList();
    }

    String text() {
        return (String) required();
    }

    int number() {
        return Integer.parseInt(text());
    }

    private Object required() {
        return requireNonNull(value, "Ramet's answer lacks a field");
    }

    private static final class Parser {
        private final String text;
        private int at;

        Parser(String text) {
            this.text = text;
        }

        /** The daemon's JSON is well formed, so its separators count as space. */
        boolean hasMore() {
            while (at < text.length() && " \t\r\n,:".indexOf(text.charAt(at)) >= 0) {
                at++;
            }
            return at < text.length();
        }

        Json value() {
            if (takes('{')) {
                Map<String, Json> fields = new HashMap<>();
                while (!takes('}')) {
                    fields.put(value().text(), value());
                }
                return new Json(fields);
            } else if (takes('[')) {
                List<Json> items = new ArrayList<>();
                while (!takes(']')) {
                    items.add(value());
                }
                return new Json(items);
            } else if (takes('"')) {
                return new Json(string());
            }
            int start = at++;
            while (" \t\r\n,]}".indexOf(peek()) < 0) {
                at++;
            }
            String word = text.substring(start, at);
            return word.equals("null") ? NULL : new Json(word);
        }

        private String string() {
            StringBuilder string = new StringBuilder();
            for (char letter = next(); letter != '"'; letter = next()) {
                string.append(letter == '\\' ? escaped() : letter);
            }
            return string.toString();
        }

        private char escaped() {
            char letter = next();
            if (letter == 'u') {
                return (char) Integer.parseInt(new String(new char[] {next(), next(), next(), next()}), 16);
            }
            int index = "bfnrt".indexOf(letter);
            return index < 0 ? letter : "\b\f\n\r\t".charAt(index);
        }

        private boolean takes(char letter) {
            boolean isNext = hasMore() && peek() == letter;
            at += isNext ? 1 : 0;
            return isNext;
        }

        private char next() {
            char letter = peek();
            at++;
            return letter;
        }

        private char peek() {
            if (at >= text.length()) {
                throw new IllegalArgumentException("the JSON is cut off");
            }
            return text.charAt(at);
        }
    }
}
