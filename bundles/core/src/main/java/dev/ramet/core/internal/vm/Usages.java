package dev.ramet.core.internal.vm;

import dev.ramet.api.vm.Usage;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Reads from {@code /proc} what a VMM takes. */
final class Usages {
    private Usages() {}

    static Usage of(long pid) {
        return ProcessHandle.of(pid)
                .flatMap(process -> process.info().totalCpuDuration())
                .map(cpu -> new Usage(
                        cpu,
                        bytes(pid, "smaps_rollup", "Pss:")
                                // A VMM may hide its mappings from its owner.
                                .or(() -> bytes(pid, "status", "VmRSS:"))
                                .orElse(0L)))
                .orElse(Usage.NONE);
    }

    private static Optional<Long> bytes(long pid, String file, String field) {
        try {
            return Files.readAllLines(Path.of("/proc/" + pid, file), StandardCharsets.ISO_8859_1).stream()
                    .filter(line -> line.startsWith(field))
                    .map(line -> Long.parseLong(line.replaceAll("[^0-9]", "")) << 10)
                    .findFirst();
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
