package dev.ramet.api.hypervisor;

import org.osgi.annotation.versioning.ConsumerType;

/** Marks a {@link Hypervisor} that honours {@link MemoryOptions#hugePages}, with pages of 2 MiB. */
@ConsumerType
public interface HugePaging {}
