package dev.ramet.core.internal.health;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.VmInfo.Health;
import dev.ramet.core.internal.link.Agent;
import java.net.URL;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Runs a VM's health check, on the calling thread, until that is interrupted. */
public final class HealthMonitor {
    private static final Duration EAGER_PAUSE = Duration.ofMillis(200);
    private static final Duration LONGEST_EAGER_PAUSE = Duration.ofSeconds(5);

    /** The VM that is watched. */
    public interface Subject {
        Agent agent();

        /** The command as it would be run by {@code exec}. */
        ProcessSpec inContainer(List<String> arguments);

        /** Follows the output of this boot. */
        OutputReader output();

        boolean isPaused();

        void report(Health health, String detail);
    }

    private final HealthSpec spec;
    private final Subject subject;

    public HealthMonitor(HealthSpec spec, Subject subject) {
        this.spec = spec;
        this.subject = subject;
    }

    /** Refuses a check that could never run. */
    public static void validate(HealthSpec spec) {
        if (!spec.interval().isPositive() || !spec.timeout().isPositive() || spec.retries() < 1) {
            throw new RametException("a health check's interval, timeout and retries must be above zero");
        }
        if (spec.check().isEmpty() && spec.kind() != HealthSpec.Kind.NONE) {
            throw new RametException("the health check is empty");
        }
        switch (spec.kind()) {
            case COMMAND, NONE -> {}
            case URL -> UrlCheck.parse(spec.check().getFirst());
            case LOG -> LogCheck.parse(spec.check().getFirst());
        }
    }

    /** Returns what went wrong, if the command did not succeed. */
    public static Optional<String> runOnce(Agent agent, ProcessSpec command) {
        return new CommandCheck(agent, command, agent.timeout()).run();
    }

    /** Runs a check that asks the guest something. One that reads the log has nothing to run. */
    public static void checkOnce(HealthSpec spec, Agent agent, Function<List<String>, ProcessSpec> inContainer) {
        asking(spec, agent, inContainer).run();
    }

    private static Check asking(HealthSpec spec, Agent agent, Function<List<String>, ProcessSpec> inContainer) {
        return switch (spec.kind()) {
            case COMMAND -> new CommandCheck(agent, inContainer.apply(spec.check()), spec.timeout());
            case URL -> new UrlCheck(agent, spec.check().getFirst(), spec.timeout());
            case LOG, NONE -> Optional::empty;
        };
    }

    public void run(Health initial) throws InterruptedException {
        Check check = spec.kind() == HealthSpec.Kind.LOG
                ? new LogCheck(LogCheck.parse(spec.check().getFirst()), subject::output)
                : asking(spec, subject.agent(), subject::inContainer);
        if (initial != Health.HEALTHY) {
            awaitFirstSuccess(check);
        }
        if (spec.kind() != HealthSpec.Kind.LOG) {
            keepChecking(check);
        }
    }

    private void awaitFirstSuccess(Check check) throws InterruptedException {
        long began = System.nanoTime();
        Duration patience = spec.startPeriod().plus(spec.interval().multipliedBy(spec.retries()));
        while (true) {
            long attempt = System.nanoTime();
            Optional<String> problem = subject.isPaused() ? Optional.of("the VM is paused") : check.run();
            if (problem.isEmpty()) {
                subject.report(Health.HEALTHY, "");
                return;
            }
            boolean late = System.nanoTime() - began > patience.toNanos();
            subject.report(late ? Health.UNHEALTHY : Health.STARTING, problem.get());
            // Resting as long as the check took leaves most of the processor to a workload that is starting.
            Thread.sleep(
                    late
                            ? LONGEST_EAGER_PAUSE
                            : Duration.ofNanos(Math.clamp(
                                    System.nanoTime() - attempt,
                                    EAGER_PAUSE.toNanos(),
                                    LONGEST_EAGER_PAUSE.toNanos())));
        }
    }

    private void keepChecking(Check check) throws InterruptedException {
        int failures = 0;
        while (true) {
            Thread.sleep(spec.interval());
            if (subject.isPaused()) {
                continue;
            }
            Optional<String> problem = check.run();
            failures = problem.isEmpty() ? 0 : failures + 1;
            subject.report(failures < spec.retries() ? Health.HEALTHY : Health.UNHEALTHY, problem.orElse(""));
        }
    }
}
