package dev.ramet.core.internal.model;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.support.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares JSON files by their plain values, wherever those stand. */
public final class Leaves {
    private Leaves() {}

    /** The keys whose value in the first file is under no key of that name in the second. */
    public static Set<String> lost(Path before, Path after) throws IOException {
        Set<Map.Entry<String, JsonNode>> kept =
                of("", Json.MAPPER.readTree(after.toFile())).collect(Collectors.toSet());
        return of("", Json.MAPPER.readTree(before.toFile()))
                .filter(leaf -> !leaf.getValue().isNull() && !kept.contains(leaf))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    private static Stream<Map.Entry<String, JsonNode>> of(String key, JsonNode node) {
        return node.isObject()
                ? node.propertyStream().flatMap(field -> of(field.getKey(), field.getValue()))
                : node.isArray() ? node.valueStream().flatMap(item -> of(key, item)) : Stream.of(Map.entry(key, node));
    }
}
