package dev.ramet.daemon.internal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.osgi.service.metatype.AttributeDefinition;

/** The settings that the installed bundles declare. The table {@code [a.b]} is the configuration {@code ramet.a.b}; or, if {@code ramet.a} is a factory's, {@code ramet.a~b}. */
record Schema(Map<String, Map<String, AttributeDefinition>> known) {

    /** Returns properties by pid. An unknown table is only a warning, since its plug-in may not be here just now. */
    Map<String, Map<String, Object>> check(
            Path file, Map<String, Map<String, JsonNode>> tables, Consumer<String> warn) {

        Map<String, Map<String, Object>> configurations = new TreeMap<>();
        tables.forEach((table, values) -> {
            Map<String, AttributeDefinition> keys = known.get(table);
            String[] kindAndName = table.split("\\.", 2);
            Map<String, AttributeDefinition> ofFactory =
                    kindAndName.length < 2 ? null : known.get(kindAndName[0] + Declarations.ANY_NAME);
            if (table.isEmpty()) {
                throw RametException.invalid("%s: %s must stand under a table, one of: %s"
                        .formatted(file, String.join(", ", values.keySet()), String.join(", ", known.keySet())));
            } else if (keys == null && ofFactory != null) {
                requireFree(file + ": [" + table + "] ", kindAndName[1]);
                configurations.put(
                        Declarations.PID_PREFIX + String.join("~", kindAndName),
                        properties(file + ": [" + table + "] ", values, ofFactory));
            } else if (keys == null) {
                warn.accept("%s: no bundle reads the table [%s]; the tables are: %s"
                        .formatted(file, table, String.join(", ", known.keySet())));
            } else {
                configurations.put(
                        Declarations.PID_PREFIX + table, properties(file + ": [" + table + "] ", values, keys));
            }
        });
        return configurations;
    }

    /** Such a table makes a plug-in of that name, which must not hide another. */
    private void requireFree(String place, String name) {
        if (!name.matches("(?!auto$)[a-z0-9][a-z0-9_-]{0,62}")) {
            throw RametException.invalid(place + "needs a name of letters, digits, '_' and '-', other than auto");
        }
        known.keySet().stream()
                .filter(table -> table.endsWith("." + name))
                .findFirst()
                .ifPresent(table -> {
                    throw RametException.invalid(place + "has the name of [" + table + "]; choose another");
                });
    }

    private static Map<String, Object> properties(
            String place, Map<String, JsonNode> values, Map<String, AttributeDefinition> keys) {
        Map<String, Object> properties = new TreeMap<>();
        values.forEach((key, value) -> {
            AttributeDefinition definition = keys.get(key);
            if (definition == null) {
                throw RametException.invalid(
                        place + "has no key " + key + "; its keys are: " + String.join(", ", keys.keySet()));
            }
            if (value.isArray() != (definition.getCardinality() != 0)) {
                throw RametException.invalid(place
                        + key
                        + (value.isArray() ? " takes one value, not a list" : " takes a list, such as [\"a\", \"b\"]"));
            }
            properties.put(
                    definition.getID(),
                    value.isArray()
                            ? value.valueStream()
                                    .map(item -> scalar(place + key, item, definition))
                                    .toList()
                            : scalar(place + key, value, definition));
        });
        return properties;
    }

    private static String scalar(String place, JsonNode value, AttributeDefinition definition) {
        String expected = switch (definition.getType()) {
            case AttributeDefinition.BOOLEAN -> value.isBoolean() ? "" : "true or false";
            case AttributeDefinition.INTEGER ->
                value.isIntegralNumber() && value.canConvertToInt() ? "" : "a whole number";
            case AttributeDefinition.STRING -> value.isTextual() ? "" : "text in quotes";
            default -> "";
        };
        if (!expected.isEmpty()) {
            throw RametException.invalid(place + " must be " + expected + ", not " + value);
        }
        String complaint = value.isNumber() ? definition.validate(value.asText()) : null;
        if (complaint != null && !complaint.isEmpty()) {
            throw RametException.invalid(place + " = " + value + " is out of range");
        }
        String[] options = definition.getOptionValues();
        if (options != null && options.length > 0 && !List.of(options).contains(value.asText())) {
            throw RametException.invalid(place + " must be one of " + String.join(", ", options) + ", not " + value);
        }
        return value.asText();
    }
}
