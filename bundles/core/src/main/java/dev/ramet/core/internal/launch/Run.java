package dev.ramet.core.internal.launch;

import dev.ramet.api.RametException;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestChannel;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One boot or restore of a VM, while its VMM lives.
 *
 * @param loadedAt the {@link System#nanoTime} by which a workload that has just begun has loaded its program
 * @param startupKey under which it is to be cached once it is healthy
 */
public record Run(
        Keeper keeper,
        Agent agent,
        GuestChannel workload,
        long loadedAt,
        @Nullable StartupKey startupKey) {
    private static final Duration LOADING = Duration.ofMillis(200);

    /** With a workload that was running already. */
    static Run resumed(Keeper keeper, Agent agent, GuestChannel workload) {
        return new Run(keeper, agent, workload, System.nanoTime(), null);
    }

    static Run begun(Keeper keeper, Agent agent, GuestChannel workload) {
        return new Run(keeper, agent, workload, System.nanoTime() + LOADING.toNanos(), null);
    }

    /** What a snapshot catches in the middle of loading, each of its clones has to finish. */
    public void letLoad() {
        try {
            Thread.sleep(Duration.ofNanos(loadedAt - System.nanoTime()));
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    Run toBeCachedAs(StartupKey key) {
        return new Run(keeper, agent, workload, loadedAt, key);
    }
}
