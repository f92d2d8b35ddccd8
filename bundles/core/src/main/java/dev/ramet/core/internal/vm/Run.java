package dev.ramet.core.internal.vm;

import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestChannel;
import org.jspecify.annotations.Nullable;

/**
 * One boot or restore of a VM, while its VMM lives.
 *
 * @param startupKey under which it is to be cached once it is healthy
 */
record Run(
        Keeper keeper,
        Agent agent,
        GuestChannel workload,
        @Nullable String startupKey) {
    Run toBeCachedAs(String key) {
        return new Run(keeper, agent, workload, key);
    }
}
