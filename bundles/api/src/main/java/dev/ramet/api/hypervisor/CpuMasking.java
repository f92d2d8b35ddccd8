package dev.ramet.api.hypervisor;

import org.osgi.annotation.versioning.ConsumerType;

/** Marks a {@link Hypervisor} that honours {@link MachineSpec#cpuModel}, so that its snapshots restore on other processors. */
@ConsumerType
public interface CpuMasking {}
