package dev.ramet.docker.internal.http;

import dev.ramet.api.RametException;
import dev.ramet.support.HttpStatus;

/** A refusal for which Docker's clients expect a status that no kind of error maps to. */
public final class DockerError extends RametException {
    private final int status;

    public DockerError(int status, String message) {
        super(message);
        this.status = status;
    }

    static int statusOf(RametException failure) {
        return failure instanceof DockerError special ? special.status : HttpStatus.of(failure.kind());
    }
}
