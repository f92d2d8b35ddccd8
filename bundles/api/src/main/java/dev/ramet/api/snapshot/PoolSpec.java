package dev.ramet.api.snapshot;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.vm.VmSpec;
import java.util.List;

/**
 * The clones to keep ready.
 *
 * @param warmCommand run once in each, where it must succeed; if empty, the health check is run
 */
public record PoolSpec(int count, String memoryMode, List<String> warmCommand) {
    public PoolSpec {
        requireNonNull(memoryMode);
        warmCommand = List.copyOf(warmCommand);
    }

    public static PoolSpec of(int count) {
        return new PoolSpec(count, VmSpec.Backends.AUTO, List.of());
    }
}
