package dev.ramet.support.service;

import java.time.Instant;

/** A token, with what its bearer has at one moment. */
public record TokenInfo(String id, Instant created, TokenSpec spec, Used used) {
    /** What counts against its quota. */
    public record Used(int vms, int memoryMib, long diskBytes) {}
}
