package dev.ramet.api.memory;

import dev.ramet.api.RametException;
import java.time.Duration;

/**
 * How a snapshot's pages are served.
 *
 * @param shared whether it is kept warm for the mode {@code shared}, and not for {@code lazy}
 * @param prefetch whether the working set is recorded and replayed
 * @param faultAroundBytes the aligned block that is filled after each demand fault; zero for none
 * @param recordWindow how long after its start a clone's faults join the working set
 */
public record ServeOptions(
        boolean shared, boolean prefetch, long faultAroundBytes, int replayThreads, Duration recordWindow) {
    public static final ServeOptions DEFAULTS = new ServeOptions(false, true, 0, 2, Duration.ofSeconds(30));

    private static final long MAX_FAULT_AROUND = 2 << 20;
    private static final int MAX_THREADS = 64;

    public ServeOptions {
        if (faultAroundBytes != 0
                && (Long.bitCount(faultAroundBytes) != 1
                        || faultAroundBytes < 4096
                        || faultAroundBytes > MAX_FAULT_AROUND)) {
            throw RametException.invalid("the fault-around size must be 0, or a power of two from 4k to 2m");
        }
        if (replayThreads < 1 || replayThreads > MAX_THREADS) {
            throw RametException.invalid("there can be from 1 to " + MAX_THREADS + " replay threads");
        }
    }
}
