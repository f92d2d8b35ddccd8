package dev.ramet.simulation.internal.check;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** Gives equal JSON values the same number, and null the number 0. */
final class Numbering {
    private final Map<Object, Integer> numbers = new HashMap<>(Map.of(NullNode.getInstance(), 0));

    int of(JsonNode value) {
        return numbers.computeIfAbsent(comparable(value), _ -> numbers.size());
    }

    /** Jackson tells 1 from 1L and 1.0, though a driver's language chooses among those as it likes. */
    private static Object comparable(JsonNode value) {
        if (value.isObject()) {
            return value.propertyStream()
                    .collect(Collectors.toMap(Map.Entry::getKey, field -> comparable(field.getValue())));
        }
        if (value.isArray()) {
            return value.valueStream().map(Numbering::comparable).toList();
        }
        return value.isNumber() && (value.isIntegralNumber() || Double.isFinite(value.doubleValue()))
                ? value.decimalValue().stripTrailingZeros()
                : value;
    }
}
