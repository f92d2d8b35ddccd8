package dev.ramet.api.vm;

import dev.ramet.api.RametException;

/** A command that could not be started, with the exit status that stands for the cause: 125, 126 or 127. */
public final class StartFailure extends RametException {
    private final int status;

    public StartFailure(int status, String message) {
        super(message);
        this.status = status;
    }

    public int status() {
        return status;
    }
}
