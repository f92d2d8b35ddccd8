package dev.ramet.kubernetes.internal.directory;

import dev.ramet.api.RametException;
import java.time.Duration;
import java.util.function.Consumer;

/** Work that is done again every second, whether it fails or not. A failure is logged once, until it changes. */
public final class Chore implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    private final Thread thread;

    public Chore(String name, Runnable work, Consumer<String> log) {
        thread = Thread.ofVirtual().name(name).start(() -> repeat(name, work, log));
    }

    private static void repeat(String name, Runnable work, Consumer<String> log) {
        String logged = "";
        try {
            while (true) {
                Thread.sleep(INTERVAL);
                try {
                    work.run();
                    logged = "";
                } catch (RuntimeException e) {
                    String line = name + ": " + (e instanceof RametException ? e.getMessage() : e);
                    if (!line.equals(logged)) {
                        log.accept(line);
                    }
                    logged = line;
                }
            }
        } catch (InterruptedException e) {
            // Closed.
        }
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
