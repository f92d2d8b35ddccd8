package dev.ramet.simulation.internal.run;

import dev.ramet.api.RametException;
import dev.ramet.support.Json;
import dev.ramet.support.RawText;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Records that become lines of JSON, up to a size that keeps a runaway driver or service from filling the daemon. */
final class Journal<T extends Record> {
    private static final long MAX_CHARACTERS = 32 << 20;

    private final String what;
    private final List<T> entries = new ArrayList<>();
    private long characters;

    Journal(String what) {
        this.what = what;
    }

    synchronized void add(T entry) {
        characters += of(entry).length();
        if (characters > MAX_CHARACTERS) {
            throw RametException.exhausted("the " + what + " has grown past 32 MiB");
        }
        entries.add(entry);
    }

    synchronized int size() {
        return entries.size();
    }

    synchronized List<T> all() {
        return List.copyOf(entries);
    }

    static String of(Record entry) {
        return Json.MAPPER.valueToTree(entry).toString();
    }

    static byte[] joined(List<? extends Record> entries) {
        return RawText.encode(entries.stream().map(entry -> of(entry) + "\n").collect(Collectors.joining()));
    }
}
