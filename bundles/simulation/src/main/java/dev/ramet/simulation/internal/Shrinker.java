package dev.ramet.simulation.internal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds a set of faults or operations from which no single one can be left out. */
final class Shrinker {
    private Shrinker() {}

    /** It tries none, and then leaves out ever smaller stretches. No set is tried twice. */
    static <T> List<T> shrink(List<T> faults, Predicate<List<T>> stillFails) {
        Map<List<T>, Boolean> tried = new HashMap<>();
        List<T> kept = faults;
        for (int stretch = kept.size(); stretch > 0; ) {
            boolean gained = false;
            for (int start = 0; start < kept.size(); ) {
                List<T> fewer = Stream.concat(
                                kept.stream().limit(start), kept.stream().skip((long) start + stretch))
                        .toList();
                if (tried.computeIfAbsent(fewer, stillFails::test)) {
                    kept = fewer;
                    gained = true;
                } else {
                    start += stretch;
                }
            }
            stretch = stretch > 1 ? Math.ceilDiv(stretch, 2) : gained ? 1 : 0;
        }
        return kept;
    }
}
