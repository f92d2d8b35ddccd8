package dev.ramet.api.snapshot;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One pool. Its hits and misses are counted since the daemon started.
 *
 * @param snapshot null for an image's pool
 * @param misses requests that found it empty
 * @param error why the latest refill failed, if it did
 */
public record PoolInfo(
        Kind kind,
        @Nullable String snapshot,
        String image,
        String memoryMode,
        List<String> warmCommand,
        int count,
        int ready,
        long hits,
        long misses,
        @Nullable String error) {
    public PoolInfo {
        warmCommand = List.copyOf(warmCommand);
    }

    /** Who asked for it, and what it holds. */
    public enum Kind {
        /** Warmed clones, from {@link Pools#set}. */
        USER,
        /** Guests with an image that is run again and again, waiting for a command. */
        AUTOMATIC,
        /** A VMM with its disk and network, for a snapshot's next clone. It has loaded nothing. */
        VMM
    }
}
