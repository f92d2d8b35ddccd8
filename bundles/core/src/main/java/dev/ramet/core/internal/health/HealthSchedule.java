package dev.ramet.core.internal.health;

import dev.ramet.api.vm.HealthLog;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.VmInfo.Health;
import java.time.Duration;
import java.time.Instant;

/**
 * When a check runs, and what its results add up to, by Docker's rules. Where no interval was given it runs often until it
 * first passes, and only one failure in each default interval counts, so that it is unhealthy no sooner than in Docker.
 */
public final class HealthSchedule {
    private static final Duration SHORTEST_QUICK_PAUSE = Duration.ofMillis(200);
    private static final Duration LONGEST_QUICK_PAUSE = Duration.ofSeconds(5);

    private final HealthSpec spec;
    private final Instant startPeriodEnd;
    private boolean quick;
    private Duration quickPause = Duration.ZERO;
    private Instant lastCounted;
    private Health health;
    private HealthLog log;

    /** Goes on from what is known so far, of a workload that began at that time. */
    public HealthSchedule(HealthSpec given, Instant started, Health health, HealthLog log) {
        spec = given.withDefaults();
        startPeriodEnd = started.plus(spec.startPeriod());
        lastCounted = startPeriodEnd;
        // Following the log asks nothing of the workload, so there is no interval to keep.
        quick = health != Health.HEALTHY
                && (given.kind() == HealthSpec.Kind.LOG
                        || (given.interval().isZero() && given.startInterval().isZero()));
        this.health = health;
        this.log = log;
    }

    public Health health() {
        return health;
    }

    public HealthLog log() {
        return log;
    }

    /** How long to wait before the next check. */
    public Duration pause(Instant now) {
        return quick ? quickPause : isInStartPeriod(now) ? spec.startInterval() : spec.interval();
    }

    public void add(HealthLog.Probe probe) {
        boolean counts =
                quick ? !probe.end().isBefore(lastCounted.plus(spec.interval())) : !isInStartPeriod(probe.start());
        lastCounted = counts ? probe.end() : lastCounted;
        log = log.adding(probe, counts);
        if (probe.passed()) {
            health = Health.HEALTHY;
            quick = false;
        } else if (log.failingStreak() >= spec.retries()) {
            health = Health.UNHEALTHY;
        }
        // Resting as long as the check took leaves most of the processor to a workload that is starting.
        quickPause = health == Health.UNHEALTHY
                ? LONGEST_QUICK_PAUSE
                : Duration.ofNanos(Math.clamp(
                        Duration.between(probe.start(), probe.end()).toNanos(),
                        SHORTEST_QUICK_PAUSE.toNanos(),
                        LONGEST_QUICK_PAUSE.toNanos()));
    }

    private boolean isInStartPeriod(Instant time) {
        return health == Health.STARTING && time.isBefore(startPeriodEnd);
    }
}
