package dev.ramet.api.hypervisor;

import org.osgi.annotation.versioning.ConsumerType;

/** Marks a {@link Hypervisor} that enforces {@link MachineSpec#rates}, in clones too. No other is given any. */
@ConsumerType
public interface RateLimiting {}
