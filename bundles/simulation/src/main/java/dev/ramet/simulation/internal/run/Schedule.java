package dev.ramet.simulation.internal.run;

import dev.ramet.simulation.internal.file.Plan;

/** The plan that is in force. In an exact run a branch may take its place, until its duration is over. */
public final class Schedule {
    private final Clock clock;
    private final boolean mayBranch;
    private volatile Plan leg;

    public Schedule(Plan plan, Clock clock, boolean mayBranch) {
        leg = plan;
        this.clock = clock;
        this.mayBranch = mayBranch;
    }

    public Plan leg() {
        return leg;
    }

    public void branch(Plan next) {
        leg = next;
    }

    /** Returns whether that time came with the plan still in force. */
    @SuppressWarnings("ReferenceEquality")
    boolean reaches(long timeMs, Plan plan) {
        return !clock.await(() -> leg != plan, timeMs);
    }

    /** Returns whether another plan has taken this one's place. Where that can happen, it waits until it no longer can. */
    boolean awaitBranchFrom(Plan plan) {
        return mayBranch && !reaches(plan.durationMs(), plan);
    }
}
