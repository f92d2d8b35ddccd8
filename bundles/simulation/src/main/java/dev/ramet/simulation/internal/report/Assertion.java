package dev.ramet.simulation.internal.report;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * An assertion in a service's own code, and how it fared in one run.
 *
 * @param held whether it was reached with its condition true
 * @param failed whether it was reached with its condition false
 */
public record Assertion(Kind kind, String message, boolean held, boolean failed) {
    /** What it claims. */
    public enum Kind {
        /** It is reached, and is true each time. */
        ALWAYS,
        ALWAYS_OR_UNREACHABLE,
        /** It is true at least once in a sweep. */
        SOMETIMES,
        REACHABLE,
        UNREACHABLE
    }

    /** Those that had to be met in some run, and were in none. */
    public static List<Assertion> neverMet(Stream<Assertion> ofAllRuns) {
        Map<List<Object>, Assertion> merged = new LinkedHashMap<>();
        ofAllRuns.forEach(one -> merged.merge(List.of(one.kind, one.message), one, Assertion::and));
        return merged.values().stream().filter(Assertion::isUnmet).toList();
    }

    public Assertion and(Assertion other) {
        return new Assertion(kind, message, held || other.held, failed || other.failed);
    }

    public boolean isViolated() {
        return switch (kind) {
            case ALWAYS, ALWAYS_OR_UNREACHABLE -> failed;
            case UNREACHABLE -> held || failed;
            case SOMETIMES, REACHABLE -> false;
        };
    }

    /** For one that was never met. */
    public String notice() {
        return "No run met the %s \"%s\"".formatted(kind.name().toLowerCase(Locale.ROOT), message);
    }

    private boolean isUnmet() {
        return switch (kind) {
            case SOMETIMES -> !held;
            case ALWAYS, REACHABLE -> !held && !failed;
            case ALWAYS_OR_UNREACHABLE, UNREACHABLE -> false;
        };
    }
}
