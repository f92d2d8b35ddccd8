package dev.ramet.compose;

import dev.ramet.api.RametException;
import dev.ramet.support.RawText;
import java.util.Comparator;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Collects the keys that Ramet cannot honour, so that one refusal names them all. */
final class UnsupportedKeys {
    private static final int SHOWN = 20;

    private record Key(String file, int line, String message) {}

    private final SortedSet<Key> keys = new TreeSet<>(
            Comparator.comparing(Key::file).thenComparingInt(Key::line).thenComparing(Key::message));

    void add(Tree.Place place, String hint) {
        keys.add(
                new Key(place.file(), place.line(), place + " is not supported" + (hint.isEmpty() ? "" : "; " + hint)));
    }

    void refuse() {
        if (!keys.isEmpty()) {
            throw RametException.unsupported(keys.stream()
                    .limit(SHOWN)
                    .map(key -> RawText.tame(key.message()))
                    .collect(Collectors.joining("\n")));
        }
    }
}
