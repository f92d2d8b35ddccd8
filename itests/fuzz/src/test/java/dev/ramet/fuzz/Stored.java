package dev.ramet.fuzz;

import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.support.Json;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Checks a record that was read from JSON, where any field can be missing, and NullAway cannot tell. */
public final class Stored {
    private Stored() {}

    /** Only what is marked as nullable may be null, in this value and below it. */
    public static void assertWhole(Object value) throws ReflectiveOperationException {
        assertTrue(value != null, "a collection holds null");
        if (value instanceof Map<?, ?> map) {
            assertWhole(map.values());
        } else if (value instanceof Collection<?> items) {
            for (Object item : items) {
                assertWhole(item);
            }
        } else if (value instanceof Record) {
            for (RecordComponent component : value.getClass().getRecordComponents()) {
                Method accessor = component.getAccessor();
                accessor.setAccessible(true);
                Object field = accessor.invoke(value);
                if (field != null) {
                    assertWhole(field);
                } else {
                    assertTrue(
                            component.getAnnotatedType().isAnnotationPresent(Nullable.class),
                            () -> accessor + " returns null");
                }
            }
        }
    }

    /** A copy of the document for each of its fields, with that one null. */
    static List<byte[]> withEachFieldNull(byte[] document) throws IOException {
        JsonNode root = Json.MAPPER.readTree(document);
        List<byte[]> copies = new ArrayList<>();
        addCopies(root, root, copies);
        return copies;
    }

    private static void addCopies(JsonNode root, JsonNode node, List<byte[]> copies) throws IOException {
        for (Map.Entry<String, JsonNode> field : node.properties()) {
            JsonNode value = field.getValue();
            ((ObjectNode) node).putNull(field.getKey());
            copies.add(Json.MAPPER.writeValueAsBytes(root));
            field.setValue(value);
        }
        for (JsonNode below : node) {
            addCopies(root, below, copies);
        }
    }
}
