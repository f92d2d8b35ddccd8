package dev.ramet.api.device;

import org.jspecify.annotations.Nullable;

/**
 * A device at one moment.
 *
 * @param model its vendor and device ids
 * @param driver the host's, if one is bound
 * @param holder the VM that has leased it
 * @param reason why it is not free, or cannot be leased
 */
public record DeviceInfo(
        String address,
        String model,
        int iommuGroup,
        @Nullable String driver,
        State state,
        @Nullable String holder,
        @Nullable String reason) {
    /** What may be in its memory. */
    public enum State {
        /** Nothing: it has been scrubbed. */
        FREE,
        LEASED,
        /** Another's data. It is scrubbed before its next lease. */
        DIRTY,
        /** A scrub has failed. It is not leased until one that a user asks for passes. */
        QUARANTINED
    }
}
