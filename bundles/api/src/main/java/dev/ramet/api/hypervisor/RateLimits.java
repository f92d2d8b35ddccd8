package dev.ramet.api.hypervisor;

import dev.ramet.api.RametException;

/**
 * What a guest may move in a second. Zero is no limit.
 *
 * @param diskBytes to and from its writable disk, together
 * @param networkBytes in each direction
 */
public record RateLimits(long diskBytes, long diskOperations, long networkBytes) {
    public static final RateLimits NONE = new RateLimits(0, 0, 0);

    public RateLimits {
        if (diskBytes < 0 || diskOperations < 0 || networkBytes < 0) {
            throw RametException.invalid("a rate limit cannot be negative");
        }
    }
}
