package dev.ramet.simulation.internal.run;

import dev.ramet.api.RametException;
import dev.ramet.support.Json;
import dev.ramet.support.RawText;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Records as lines of JSON, up to a size that keeps a runaway driver or service from filling the daemon. */
final class Lines {
    private static final long MAX_CHARACTERS = 32 << 20;

    private final String what;
    private final List<String> lines = new ArrayList<>();
    private long characters;

    Lines(String what) {
        this.what = what;
    }

    synchronized void add(Record entry) {
        String line = Json.MAPPER.valueToTree(entry).toString();
        characters += line.length();
        if (characters > MAX_CHARACTERS) {
            throw RametException.exhausted("the " + what + " has grown past 32 MiB");
        }
        lines.add(line);
    }

    synchronized List<String> all() {
        return List.copyOf(lines);
    }

    static byte[] joined(List<String> lines) {
        return RawText.encode(lines.stream().map(line -> line + "\n").collect(Collectors.joining()));
    }
}
