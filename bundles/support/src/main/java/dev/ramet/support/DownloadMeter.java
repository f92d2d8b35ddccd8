package dev.ramet.support;

import dev.ramet.api.Progress;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Reports how far another process has filled a folder, until closed. */
public final class DownloadMeter implements AutoCloseable {
    private static final long INTERVAL_MILLIS = 200;

    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(Thread.ofVirtual().factory());
    private final Path folder;
    private final String task;
    private final long totalBytes;
    private final Progress progress;
    private final Future<?> reports;

    public DownloadMeter(Path folder, String task, long totalBytes, Progress progress) {
        this.folder = folder;
        this.task = task;
        this.totalBytes = totalBytes;
        this.progress = progress;
        reports = timer.scheduleWithFixedDelay(this::report, 0, INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
    }

    @Override
    public void close() {
        reports.cancel(false);
        timer.close();
        progress.advance(task, totalBytes, totalBytes);
    }

    private void report() {
        File[] files = Objects.requireNonNullElse(folder.toFile().listFiles(), new File[0]);
        long doneBytes = Arrays.stream(files).mapToLong(File::length).sum();
        // Reaching the total ends the task, which is left to close().
        if (doneBytes < totalBytes) {
            progress.advance(task, doneBytes, totalBytes);
        }
    }
}
