package dev.ramet.simulation.internal.exact;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.service.SeedResult;
import dev.ramet.simulation.internal.report.LogEntry;
import dev.ramet.simulation.internal.report.RunFolder;
import dev.ramet.simulation.internal.report.RunManifest;
import dev.ramet.simulation.internal.run.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What an exact run came to, with a line for each of its turns. */
public record ExactOutcome(Outcome outcome, List<String> trace) {

    public RunManifest manifest() {
        return outcome.manifest();
    }

    /** If the other run of the same plan had another digest, this one is a failure of the harness. */
    ExactOutcome against(@Nullable String digest, List<String> otherTrace) {
        return Objects.equals(digest, manifest().digest()) ? this : divergedFrom(otherTrace);
    }

    ExactOutcome divergedFrom(List<String> otherTrace) {
        return new ExactOutcome(
                outcome.withError("the harness is not exact here, since two runs of this seed differ: "
                        + (otherTrace.isEmpty()
                                ? "the first has left no " + RunFolder.TRACE + " to say where"
                                : Trace.difference(otherTrace, trace))),
                trace);
    }

    /** Empty if the folder has none. */
    static List<String> traceIn(Path folder) {
        try {
            return Files.readAllLines(folder.resolve(RunFolder.TRACE));
        } catch (IOException e) {
            return List.of();
        }
    }

    public SeedResult store(RunFolder folder) {
        folder.clear();
        folder.write(RunFolder.TRACE, (String.join("\n", trace) + "\n").getBytes(UTF_8));
        if (manifest().error() != null || !manifest().violations().isEmpty()) {
            outcome.logs().stream()
                    .collect(Collectors.groupingBy(
                            LogEntry::service, Collectors.mapping(line -> line.text() + "\n", Collectors.joining())))
                    .forEach((service, text) ->
                            new RunFolder(folder.path().resolve("logs")).write(service + ".log", text.getBytes(UTF_8)));
        }
        return outcome.store(folder);
    }
}
