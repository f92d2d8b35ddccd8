package dev.ramet.simulation.internal.exact;

import dev.ramet.simulation.internal.file.Plan;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Watches one run of a search, and adds the moments in which it reaches something new to the frontier. */
final class Scout implements ExactRun.Observer {
    /** The first runs meet new code and new log lines all the time. Assertions are few, and always count. */
    private static final int MAX_MARKS = 6;

    private static final int MAX_BRANCHES = 100;

    private final Frontier frontier;
    private final Plan plan;
    private final Set<Sign> met = new HashSet<>();
    private int marks;
    private int markedOperations = -1;

    Scout(Frontier frontier, Plan plan) {
        this.frontier = frontier;
        this.plan = plan;
    }

    @Override
    public void afterTurn(ExactRun run, List<Sign> signs) {
        boolean canBranch = run.tape.isLive()
                && run.clock.hasRestarted()
                && run.clock.nowMs() < run.trial.schedule.leg().durationMs()
                && plan.branches().size() < MAX_BRANCHES
                && !run.trial.hasFailed();
        List<Sign> news = signs.stream()
                .filter(sign -> met.add(sign) && canBranch && frontier.count(sign))
                .toList();
        if (news.stream().anyMatch(Sign.Asserted.class::isInstance)
                || (!news.isEmpty() && marks < MAX_MARKS && run.trial.historyLines() > markedOperations)) {
            frontier.add(new Frontier.Node(run.tape.machine.mark(), plan, run.tape.past(), run.clock.nowNanos(), news));
            marks++;
            markedOperations = run.trial.historyLines();
        }
    }
}
