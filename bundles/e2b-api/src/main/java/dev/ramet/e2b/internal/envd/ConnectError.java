package dev.ramet.e2b.internal.envd;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.e2b.internal.wire.Wire;
import dev.ramet.support.http.HttpError;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A failed call, as the Connect protocol has it. */
final class ConnectError extends RuntimeException {
    /** With the status that a unary call gets. */
    enum Code {
        INVALID_ARGUMENT(400),
        FAILED_PRECONDITION(400),
        UNAUTHENTICATED(401),
        PERMISSION_DENIED(403),
        NOT_FOUND(404),
        ALREADY_EXISTS(409),
        RESOURCE_EXHAUSTED(429),
        INTERNAL(500),
        UNIMPLEMENTED(501),
        UNAVAILABLE(503),
        DEADLINE_EXCEEDED(504);

        private final int status;

        Code(int status) {
            this.status = status;
        }
    }

    private final Code code;

    ConnectError(Code code, @Nullable String message) {
        super(message, null, false, false);
        this.code = code;
    }

    /** The clients know a sandbox's end by this code. */
    static ConnectError sandboxEnded() {
        return new ConnectError(Code.UNAVAILABLE, "the sandbox was killed or reached its end of life, or was paused");
    }

    static ConnectError of(HttpError error) {
        Code code = switch (error.status()) {
            case 400, 405 -> Code.INVALID_ARGUMENT;
            case 401 -> Code.UNAUTHENTICATED;
            case 403 -> Code.PERMISSION_DENIED;
            case 404 -> Code.NOT_FOUND;
            case 409 -> Code.FAILED_PRECONDITION;
            case 413, 429, 507 -> Code.RESOURCE_EXHAUSTED;
            case 501 -> Code.UNIMPLEMENTED;
            case 503 -> Code.UNAVAILABLE;
            default -> Code.INTERNAL;
        };
        return new ConnectError(code, error.getMessage());
    }

    int status() {
        return code.status;
    }

    ObjectNode toJson() {
        return Wire.object().put("code", code.name().toLowerCase(Locale.ROOT)).put("message", getMessage());
    }
}
