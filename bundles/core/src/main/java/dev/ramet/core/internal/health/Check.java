package dev.ramet.core.internal.health;

import java.util.Optional;

/** One look at a workload. */
interface Check {
    /** Empty if all is well, else what is wrong. May block; an interrupt ends it. */
    Optional<String> run();
}
