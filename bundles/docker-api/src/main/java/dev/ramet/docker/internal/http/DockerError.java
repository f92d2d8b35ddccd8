package dev.ramet.docker.internal.http;

import dev.ramet.api.RametException;
import java.util.function.Supplier;

/** A refusal with the status by which Docker's clients tell its kind. */
public final class DockerError extends RametException {
    private final int status;

    public DockerError(int status, String message) {
        super(message);
        this.status = status;
    }

    public static DockerError invalid(String message) {
        return new DockerError(400, message);
    }

    public static DockerError missing(String message) {
        return new DockerError(404, message);
    }

    public static DockerError conflict(String message) {
        return new DockerError(409, message);
    }

    /** Gives this status to whatever the work is refused with. */
    public static <T> T as(int status, Supplier<T> work) {
        try {
            return work.get();
        } catch (DockerError e) {
            throw e;
        } catch (RametException e) {
            throw new DockerError(status, String.valueOf(e.getMessage()));
        }
    }

    public int status() {
        return status;
    }
}
