package dev.ramet.support.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.StartFailure;
import dev.ramet.support.HttpStatus;
import dev.ramet.support.Json;
import java.util.Locale;
import java.util.Map;

/** A refusal as HTTP has it. Some have no counterpart among the kinds of {@link RametException}. */
public final class HttpError extends RuntimeException {
    private final int status;
    private final String kind;

    private HttpError(int status, String kind, String message) {
        super(message, null, false, false);
        this.status = status;
        this.kind = kind;
    }

    /** A command that cannot be started is the request's fault. */
    public static HttpError of(RametException cause) {
        RametException.Kind kind = cause instanceof StartFailure ? RametException.Kind.INVALID : cause.kind();
        return new HttpError(
                HttpStatus.of(kind),
                kind.name().toLowerCase(Locale.ROOT).replace('_', '-'),
                String.valueOf(cause.getMessage()));
    }

    public static HttpError unauthorized(String message) {
        return new HttpError(401, "unauthorized", message);
    }

    public static HttpError wrongMethod(String message) {
        return new HttpError(405, "invalid", message);
    }

    /** For what went with its cluster's node. */
    public static HttpError lost(String message) {
        return new HttpError(410, "lost", message);
    }

    public static HttpError tooLarge(String message) {
        return new HttpError(413, "too-large", message);
    }

    public static HttpError tooMany(String message) {
        return new HttpError(429, "too-many-requests", message);
    }

    public int status() {
        return status;
    }

    public String kind() {
        return kind;
    }

    /** As Ramet's own API has it. */
    public byte[] toJson() {
        return Json.MAPPER
                .valueToTree(Map.of("error", Map.of("kind", kind, "message", getMessage())))
                .toString()
                .getBytes(UTF_8);
    }
}
