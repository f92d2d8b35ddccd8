package dev.ramet.core.internal.health;

import dev.ramet.api.vm.HealthLog;

/** One look at a workload. */
public interface Check {
    /** May block; an interrupt ends it. */
    HealthLog.Probe run();
}
