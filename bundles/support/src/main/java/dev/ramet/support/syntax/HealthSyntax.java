package dev.ramet.support.syntax;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.HealthSpec;
import java.util.List;
import java.util.Locale;

/** Reads a health check's test. The result has no times set. */
public final class HealthSyntax {
    private HealthSyntax() {}

    /** A list that starts with {@code CMD}, {@code CMD-SHELL} or {@code NONE}. An empty one leaves the test to the image. */
    public static HealthSpec test(List<String> words) {
        if (words.isEmpty()) {
            return HealthSpec.OF_IMAGE;
        }
        List<String> rest = words.subList(1, words.size());
        return switch (words.getFirst().toUpperCase(Locale.ROOT)) {
            case "NONE" -> HealthSpec.of(HealthSpec.Kind.NONE, List.of());
            case "CMD" -> HealthSpec.of(HealthSpec.Kind.COMMAND, rest);
            case "CMD-SHELL" ->
                HealthSpec.of(HealthSpec.Kind.COMMAND, List.of("/bin/sh", "-c", String.join(" ", rest)));
            default ->
                throw RametException.invalid("as a list, a health check's test starts with CMD, CMD-SHELL or NONE");
        };
    }
}
