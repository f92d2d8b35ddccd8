package dev.ramet.http.internal.v1;

import dev.ramet.api.Progress;
import java.time.Duration;
import java.util.Map;

/** Progress as lines of an answer. */
final class ProgressLines implements Progress {
    private static final long BETWEEN_ADVANCES_NANOS = Duration.ofMillis(100).toNanos();

    private record Advance(String task, long doneBytes, long totalBytes) {}

    private final JsonLines lines;
    private volatile long nextNanos = System.nanoTime();

    ProgressLines(JsonLines lines) {
        this.lines = lines;
    }

    @Override
    public void notice(String line) {
        lines.add(Map.of("notice", line));
    }

    @Override
    public void advance(String task, long doneBytes, long totalBytes) {
        if (doneBytes == totalBytes || System.nanoTime() - nextNanos >= 0) {
            nextNanos = System.nanoTime() + BETWEEN_ADVANCES_NANOS;
            lines.add(new Advance(task, doneBytes, totalBytes));
        }
    }
}
