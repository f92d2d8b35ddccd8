package dev.ramet.api.network;

import dev.ramet.api.RametException;
import java.time.Duration;
import java.util.stream.IntStream;

/**
 * What becomes of the frames that one VM sends another on their named networks.
 *
 * @param bytesPerSecond zero for no limit
 */
public record LinkCondition(Duration delay, int bytesPerSecond, Break breakage) {
    public static final LinkCondition SOUND = new LinkCondition(Duration.ZERO, 0, Break.NONE);

    /** From the mildest to the worst. */
    public enum Break {
        NONE,
        /** Frames wait, and arrive once it is over. */
        STALL,
        /** Each TCP connection that sends is reset at both ends. */
        RESET,
        /** Frames are lost. */
        PARTITION
    }

    public LinkCondition {
        if (delay.isNegative() || delay.toHours() > 0 || bytesPerSecond < 0) {
            throw RametException.invalid("a link's delay is from zero to an hour, and its rate is not negative");
        }
    }

    /** The worse of the two in each respect. */
    public LinkCondition and(LinkCondition other) {
        return new LinkCondition(
                delay.compareTo(other.delay) > 0 ? delay : other.delay,
                IntStream.of(bytesPerSecond, other.bytesPerSecond)
                        .filter(rate -> rate > 0)
                        .min()
                        .orElse(0),
                breakage.compareTo(other.breakage) > 0 ? breakage : other.breakage);
    }
}
