package dev.ramet.sdk;

import org.jspecify.annotations.Nullable;

/** Ramet is missing, or has refused. The message is its own, and says what to do. */
public final class RametFailure extends RuntimeException {
    RametFailure(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
