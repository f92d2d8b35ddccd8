package dev.ramet.daemon.internal;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.service.metatype.AttributeDefinition;
import org.osgi.service.metatype.MetaTypeInformation;
import org.osgi.service.metatype.MetaTypeService;
import org.osgi.service.metatype.ObjectClassDefinition;

/** The settings that the installed bundles declare. The table {@code [a.b]} is the configuration {@code ramet.a.b}. */
record Schema(BundleContext context, MetaTypeService metatypes) {
    private static final String PID_PREFIX = "ramet.";

    /** Returns properties by pid. An unknown table is only a warning, since its plug-in may not be here just now. */
    Map<String, Map<String, Object>> check(
            Path file, Map<String, Map<String, JsonNode>> tables, Consumer<String> warn) {
        Map<String, Map<String, AttributeDefinition>> known = tables.isEmpty() ? Map.of() : declared();
        Map<String, Map<String, Object>> configurations = new TreeMap<>();
        tables.forEach((table, values) -> {
            Map<String, AttributeDefinition> keys = known.get(table);
            if (table.isEmpty()) {
                throw RametException.invalid("%s: %s must stand under a table, one of: %s"
                        .formatted(file, String.join(", ", values.keySet()), String.join(", ", known.keySet())));
            } else if (keys == null) {
                warn.accept("%s: no bundle reads the table [%s]; the tables are: %s"
                        .formatted(file, table, String.join(", ", known.keySet())));
            } else {
                configurations.put(PID_PREFIX + table, properties(file + ": [" + table + "] ", values, keys));
            }
        });
        return configurations;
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
        return value.asText();
    }

    private Map<String, Map<String, AttributeDefinition>> declared() {
        Map<String, Map<String, AttributeDefinition>> tables = new TreeMap<>();
        for (Bundle bundle : context.getBundles()) {
            // Asking the service would resolve each library, and list all its files.
            MetaTypeInformation information = bundle.getEntry(MetaTypeService.METATYPE_DOCUMENTS_LOCATION + "/") == null
                    ? null
                    : metatypes.getMetaTypeInformation(bundle);
            String[] pids = information == null ? null : information.getPids();
            for (String pid : pids == null ? new String[0] : pids) {
                if (pid.startsWith(PID_PREFIX)) {
                    tables.put(
                            pid.substring(PID_PREFIX.length()),
                            keys(requireNonNull(information).getObjectClassDefinition(pid, null)));
                }
            }
        }
        return tables;
    }

    /** Component property types turn a method's underscores into dots. */
    private static Map<String, AttributeDefinition> keys(ObjectClassDefinition definition) {
        Map<String, AttributeDefinition> keys = new TreeMap<>();
        for (AttributeDefinition attribute : Objects.requireNonNullElse(
                definition.getAttributeDefinitions(ObjectClassDefinition.ALL), new AttributeDefinition[0])) {
            keys.put(attribute.getID().replace('.', '_').toLowerCase(Locale.ROOT), attribute);
        }
        return keys;
    }
}
