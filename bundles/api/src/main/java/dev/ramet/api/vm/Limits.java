package dev.ramet.api.vm;

import dev.ramet.api.hypervisor.RateLimits;
import java.util.List;
import java.util.Objects;

/**
 * What a VM, and every clone of it, is held to beyond its size.
 *
 * @param processors the host's processors that it may run on; none stands for all
 */
public record Limits(List<Integer> processors, RateLimits rates) {
    public static final Limits NONE = new Limits(List.of(), RateLimits.NONE);

    public Limits {
        Objects.requireNonNull(rates);
        processors = List.copyOf(processors);
    }
}
