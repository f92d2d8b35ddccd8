package dev.ramet.core.internal.health;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.HealthLog;
import dev.ramet.api.vm.HealthSpec;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.support.RawText;
import java.net.URL;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes the checks that specs describe, and runs single ones. {@link HealthSchedule} says when a VM's check is due. */
public final class HealthChecks {
    private HealthChecks() {}

    /** Refuses a check that could never run. */
    public static void validate(HealthSpec spec) {
        if (spec.retries() < 0
                || Stream.of(spec.interval(), spec.timeout(), spec.startPeriod(), spec.startInterval())
                        .anyMatch(time -> !time.isZero() && time.compareTo(Duration.ofMillis(1)) < 0)) {
            throw RametException.invalid("a health check's times must be at least 1 ms, and its retries at least 1");
        }
        if (spec.check().isEmpty() && spec.kind() != HealthSpec.Kind.NONE && spec.kind() != HealthSpec.Kind.IMAGE) {
            throw RametException.invalid("the health check is empty");
        }
        switch (spec.kind()) {
            case COMMAND, NONE, IMAGE -> {}
            case URL -> UrlCheck.parse(spec.check().getFirst());
            case LOG -> LogCheck.parse(spec.check().getFirst());
        }
    }

    /** Returns what went wrong, if the command did not succeed. */
    public static Optional<String> runOnce(Agent agent, ProcessSpec command) {
        return Optional.of(new CommandCheck(agent, command, agent.timeout()).run())
                .filter(probe -> !probe.passed())
                .map(HealthChecks::describe);
    }

    /** Runs a check that asks the guest something. One that reads the log has nothing to run. */
    public static void checkOnce(HealthSpec spec, Agent agent, Function<List<String>, ProcessSpec> inContainer) {
        if (spec.kind() != HealthSpec.Kind.LOG) {
            asking(spec, agent, inContainer).run();
        }
    }

    /** A failure in one line or few, fit for a terminal. */
    public static String describe(HealthLog.Probe failure) {
        String output = RawText.tame(failure.output()).strip();
        return failure.exitCode() < 0
                ? output
                : "status " + failure.exitCode() + (output.isEmpty() ? "" : ": " + output);
    }

    /** The check of a VM, which is given the output of its current boot. */
    public static Check check(
            HealthSpec spec,
            Agent agent,
            Function<List<String>, ProcessSpec> inContainer,
            Supplier<OutputReader> output) {
        return spec.kind() == HealthSpec.Kind.LOG
                ? new LogCheck(LogCheck.parse(spec.check().getFirst()), output)
                : asking(spec, agent, inContainer);
    }

    private static Check asking(HealthSpec spec, Agent agent, Function<List<String>, ProcessSpec> inContainer) {
        Duration timeout = spec.withDefaults().timeout();
        return spec.kind() == HealthSpec.Kind.URL
                ? new UrlCheck(agent, spec.check().getFirst(), timeout)
                : new CommandCheck(agent, inContainer.apply(spec.check()), timeout);
    }
}
