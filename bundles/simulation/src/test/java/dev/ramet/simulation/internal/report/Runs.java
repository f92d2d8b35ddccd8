package dev.ramet.simulation.internal.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.service.SeedResult;
import dev.ramet.support.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** Writes the folders of runs that never took place. */
final class Runs {
    private Runs() {}

    static void write(RunFolder folder, String name, List<?> lines) {
        folder.write(
                name,
                lines.stream()
                        .map(line -> Json.MAPPER.valueToTree(line) + "\n")
                        .collect(Collectors.joining())
                        .getBytes(UTF_8));
    }

    /** A run that passed, but for the given fields of its manifest. */
    static SeedResult finish(Path path, long seed, String fields) {
        new RunFolder(path).write("manifest.json", """
                {"format": 2,
                 "subject": {"name": "shop", "file": "f", "digest": "d", "snapshot": "s", "memory_mode": "auto"},
                 "plan": {"seed": %d, "duration_ms": 900, "faults": [], "operations": [], "replies": [], "branches": []},
                 "violations": [], "passed": [], "assertions": [], "faults": [],
                 "phases": [{"name": "drivers", "detail": "", "start_ms": 0, "end_ms": 1000}]%s}
                """.formatted(seed, fields.isEmpty() ? "" : ", " + fields)
                .transform(Histories::json)
                .toString()
                .getBytes(UTF_8));
        Path manifest = new RunFolder(path).manifest();
        return RunFolder.read(manifest).result(manifest);
    }
}
