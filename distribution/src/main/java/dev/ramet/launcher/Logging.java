package dev.ramet.launcher;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;

/** Named by {@code java.util.logging.config.class}, so that it costs nothing until the first logger is used. */
public final class Logging {
    public Logging() {
        java.util.logging.Logger root = java.util.logging.Logger.getLogger("");
        root.addHandler(new LogFile(Path.of(requireNonNull(System.getenv("RAMET_HOME")), "daemon.log")));
    }
}
