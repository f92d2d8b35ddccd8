package dev.ramet.api.vm;

import java.time.Instant;

/**
 * Something that happened to a VM.
 *
 * @param detail such as the exit status, or what was refused; may be empty
 */
public record Event(Instant time, Kind kind, String name, String id, String detail) {
    /** What it was. Later versions may add more. */
    public enum Kind {
        CREATE,
        START,
        HEALTH,
        PAUSE,
        UNPAUSE,
        EXIT,
        REMOVE,
        EGRESS_REFUSED
    }
}
