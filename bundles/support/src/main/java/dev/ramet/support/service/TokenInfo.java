package dev.ramet.support.service;

import java.time.Instant;

/** A token, with what its bearer has at one moment. */
public record TokenInfo(String id, Instant created, TokenSpec spec, Used used) {
    /** What counts against its quota. */
    public record Used(int vms, int memoryMib, long diskBytes) {
        public static final Used NOTHING = new Used(0, 0, 0);

        public Used plus(Used other) {
            return new Used(vms + other.vms, memoryMib + other.memoryMib, diskBytes + other.diskBytes);
        }
    }
}
