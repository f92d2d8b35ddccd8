package dev.ramet.commands.internal.sim;

import dev.ramet.api.service.SeedResult;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Rendering;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Shows what runs came to. */
final class Results {
    private Results() {}

    static Listing<SeedResult> table(List<SeedResult> results, Invocation invocation) {
        return Listing.table(
                results,
                List.of(
                        new Listing.Column<>("SEED", result -> "" + result.seed()),
                        new Listing.Column<>("RESULT", result -> Rendering.word(result.verdict())),
                        new Listing.Column<>(
                                "FAULTS", result -> "" + result.faults().size()),
                        new Listing.Column<>(
                                "MANIFEST",
                                result -> shown(
                                        result.manifest(), invocation.client().directory())),
                        new Listing.Column<>("WHY", Results::why)));
    }

    /** A sweep may have inconclusive seeds among those that pass, but not those alone. */
    static void setStatus(List<SeedResult> results, Invocation invocation) {
        invocation.exitWith(
                switch (results.stream()
                        .map(SeedResult::verdict)
                        .max(Comparator.naturalOrder())
                        .orElse(SeedResult.Verdict.PASS)) {
                    case PASS -> 0;
                    case INCONCLUSIVE ->
                        results.stream().anyMatch(result -> result.verdict() == SeedResult.Verdict.PASS)
                                ? 0
                                : Invocation.FAILED;
                    case VIOLATED -> 1;
                    case ERROR -> Invocation.FAILED;
                });
    }

    private static String why(SeedResult result) {
        return Optional.ofNullable(result.error())
                .or(() -> result.violations().stream()
                        .findFirst()
                        .map(first -> first.property() + ": " + first.message()))
                .orElse("");
    }

    private static String shown(Path file, Path directory) {
        return (file.startsWith(directory) ? directory.relativize(file) : file).toString();
    }
}
