package dev.ramet.commands.internal.platform;

import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.support.Words;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What the {@code env} commands print. */
final class Exports {
    private Exports() {}

    /** As lines for a shell's {@code eval}, or as one JSON object. */
    static Object of(Map<String, String> variables, JsonOption json) {
        Map<String, String> sorted = new TreeMap<>(variables);
        return json.choose(
                sorted,
                sorted.entrySet().stream()
                        .map(variable -> "export " + variable.getKey() + "=" + Words.quote(variable.getValue()))
                        .collect(Collectors.joining("\n")));
    }
}
