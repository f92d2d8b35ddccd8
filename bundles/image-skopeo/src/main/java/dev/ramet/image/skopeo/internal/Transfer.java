package dev.ramet.image.skopeo.internal;

import dev.ramet.api.Progress;
import dev.ramet.oci.Subprocess;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/** Runs a tool that fills a folder. The tools report no progress to a pipe, so it is read off the folder's size. */
final class Transfer {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final Duration MAX_STALL = Duration.ofMinutes(5);

    private Transfer() {}

    /** @param expectedBytes need only be close */
    static void run(ProcessBuilder command, Path folder, String task, long expectedBytes, Progress progress)
            throws IOException {
        long total = Math.max(1, expectedBytes);
        // The tool's own temporary files then go with the folder, even if it is killed.
        command.environment().put("TMPDIR", folder.toString());
        long before = bytesIn(folder.toFile());
        try (Subprocess tool = Subprocess.start(command)) {
            tool.input().close();
            progress.advance(task, 0, total);
            long done = 0;
            long lastChange = System.nanoTime();
            while (!tool.endsWithin(POLL)) {
                long now = bytesIn(folder.toFile()) - before;
                if (now != done) {
                    done = now;
                    lastChange = System.nanoTime();
                    progress.advance(task, Math.min(done, total - 1), total);
                } else if (System.nanoTime() - lastChange > MAX_STALL.toNanos()) {
                    throw new IOException("no data came for " + MAX_STALL.toMinutes() + " minutes");
                }
            }
            tool.finish();
        }
        progress.advance(task, total, total);
    }

    /** Files are renamed as they are finished, and {@link File} counts one that has gone as empty. */
    private static long bytesIn(File file) {
        File[] children = file.listFiles();
        return children == null
                ? file.length()
                : Stream.of(children).mapToLong(Transfer::bytesIn).sum();
    }
}
