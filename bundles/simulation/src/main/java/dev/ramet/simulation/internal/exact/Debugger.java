package dev.ramet.simulation.internal.exact;

import dev.ramet.api.RametException;
import dev.ramet.api.exact.ExactMachine;
import dev.ramet.api.exact.Order;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.support.Undo;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Brings a new machine to one moment of a run, and starts a command there. */
public record Debugger(ExactSystem system, Plan plan, Duration at) {
    /** Leaves the run, with the machine as it is. */
    private static final class Arrived extends RuntimeException {
        Arrived() {
            super(null, null, false, false);
        }
    }

    /** A timer for that moment would change every turn before it. So a first run finds the turn that passes it, and only that is cut short. */
    public Attachment attach(@Nullable String asked, ProcessSpec process) {
        String service = choose(asked);
        int turn = turnThatPasses();
        try (Undo undo = new Undo()) {
            ExactMachine machine = system.restore();
            undo.add(machine);
            try (ExactRun run = system.begin(plan, new Tape(machine))) {
                arrives(run, new ExactRun.Observer() {
                    @Override
                    public void beforeTurn(ExactRun same, long untilNanos) {
                        if (same.tape.position() == turn - 1) {
                            machine.run(same.clock.zeroNanos() + at.toNanos());
                            leave(same);
                        }
                    }
                });
                run.stage.ending(service).ifPresent(_ -> {
                    throw RametException.conflict(
                            service + " is down at that moment; choose another --service or time");
                });
            }
            machine.order(new Order.Pause(service, false));
            machine.order(Order.Perturb.NONE);
            Attachment session = new DebugSession(machine, service, process);
            undo.keep();
            return session;
        }
    }

    /** By default the first in which no driver runs. */
    private String choose(@Nullable String asked) {
        List<String> services = ExactRun.Prepared.of(system.snapshot()).services();
        if (asked != null && !services.contains(asked)) {
            throw RametException.notFound(
                    "the system has no running service " + asked + "; it has " + String.join(", ", services));
        }
        List<String> driving = system.file().scenario().drivers().stream()
                .flatMap(driver -> driver.step().service().stream())
                .toList();
        return asked != null
                ? asked
                : services.stream()
                        .filter(name -> !driving.contains(name))
                        .findFirst()
                        .orElse(services.getFirst());
    }

    private int turnThatPasses() {
        try (ExactMachine machine = system.restore();
                ExactRun run = system.begin(plan, new Tape(machine))) {
            boolean arrived = arrives(run, new ExactRun.Observer() {
                @Override
                public void afterTurn(ExactRun same, List<Sign> signs) {
                    if (same.clock.hasRestarted() && same.clock.nowNanos() > at.toNanos()) {
                        leave(same);
                    }
                }
            });
            if (!arrived) {
                throw RametException.invalid("that run ends at " + run.clock.nowMs() + "ms; give an earlier time");
            }
            return run.tape.position();
        }
    }

    private static void leave(ExactRun run) {
        run.tape.mute();
        throw new Arrived();
    }

    private static boolean arrives(ExactRun run, ExactRun.Observer observer) {
        try {
            run.exercise(observer);
            return false;
        } catch (Arrived e) {
            return true;
        }
    }
}
