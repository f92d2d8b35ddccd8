package dev.ramet.api.host;

import org.jspecify.annotations.Nullable;

/**
 * One line of a host's examination.
 *
 * @param fix what mends it, unless all is well
 */
public record Finding(
        String subject,
        Verdict verdict,
        String detail,
        @Nullable String fix) {
    /** How much it matters. */
    public enum Verdict {
        OK,
        /** Ramet works without it. */
        LIMITED,
        /** Ramet cannot run VMs with its defaults. */
        BROKEN
    }
}
