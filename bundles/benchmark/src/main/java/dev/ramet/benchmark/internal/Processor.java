package dev.ramet.benchmark.internal;

import dev.ramet.api.RametException;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** Reads processor time from {@code /proc}. */
final class Processor {
    private static final Duration TICK = Duration.ofMillis(10);

    private Processor() {}

    /** By every process and the kernel, since the host started. */
    static Duration usedByHost() {
        try (BufferedReader lines = Files.newBufferedReader(Path.of("/proc/stat"))) {
            List<String> fields = List.of(lines.readLine().split(" +"));
            // User, nice, system, and the two kinds of interrupt.
            return TICK.multipliedBy(IntStream.of(1, 2, 3, 6, 7)
                    .mapToLong(field -> Long.parseLong(fields.get(field)))
                    .sum());
        } catch (IOException e) {
            throw RametException.cannot("read the host's processor time", e);
        }
    }

    static Duration usedBy(List<ProcessHandle> processes) {
        return processes.stream()
                .map(process -> process.info()
                        .totalCpuDuration()
                        .orElseThrow(() ->
                                new RametException("the process " + process.pid() + " ended during the benchmark")))
                .reduce(Duration.ZERO, Duration::plus);
    }
}
