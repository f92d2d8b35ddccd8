package dev.ramet.support;

import dev.ramet.api.RametException;

/** The one mapping of Ramet's errors to HTTP. */
public final class HttpStatus {
    private HttpStatus() {}

    public static int of(RametException.Kind kind) {
        return switch (kind) {
            case INVALID -> 400;
            case FORBIDDEN -> 403;
            case NOT_FOUND -> 404;
            case CONFLICT -> 409;
            case FAILED -> 500;
            case UNSUPPORTED -> 501;
            case UNAVAILABLE -> 503;
            case EXHAUSTED -> 507;
        };
    }
}
