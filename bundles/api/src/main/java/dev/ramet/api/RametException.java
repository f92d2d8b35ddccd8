package dev.ramet.api;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A failure or refusal whose message is meant for the user: the cause and, where there is one, the way out. */
public class RametException extends RuntimeException {
    public RametException(String message) {
        super(message);
    }

    public RametException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Describes an I/O failure as "cannot ACTION: REASON". */
    public static RametException cannot(String action, IOException cause) {
        String reason = switch (cause) {
            case NoSuchFileException e -> e.getFile() + " does not exist";
            case AccessDeniedException e -> "no permission for " + e.getFile();
            default -> Objects.requireNonNullElse(cause.getMessage(), cause.toString());
        };
        return new RametException("cannot " + action + ": " + reason, cause);
    }

    /** For a blocking call that was interrupted, as when its client went away. Keeps the thread's interrupt flag. */
    public static RametException cancelled(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new RametException("cancelled", cause);
    }
}
