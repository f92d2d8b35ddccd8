package dev.ramet.sdk;

import org.jspecify.annotations.Nullable;

/** Ramet is missing, or has refused. The message is its own, and says what to do. */
public final class RametFailure extends RuntimeException {
    private final String kind;

    RametFailure(String message, @Nullable Throwable cause) {
        this("", message, cause);
    }

    private RametFailure(String kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    static RametFailure answered(String kind, String message) {
        return new RametFailure(kind, message, null);
    }

    static RametFailure interrupted(InterruptedException cause) {
        Thread.currentThread().interrupt();
        return new RametFailure("interrupted", cause);
    }

    /** The API's kind of error, or empty if the daemon has not answered. */
    String kind() {
        return kind;
    }
}
