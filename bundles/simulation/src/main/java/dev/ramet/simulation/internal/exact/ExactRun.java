package dev.ramet.simulation.internal.exact;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.ramet.api.RametException;
import dev.ramet.api.exact.ExactMachine;
import dev.ramet.api.exact.ExactSnapshot;
import dev.ramet.api.exact.Happening;
import dev.ramet.api.exact.Order;
import dev.ramet.api.vm.Output;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.file.SimFile;
import dev.ramet.simulation.internal.report.Assertion;
import dev.ramet.simulation.internal.report.RunManifest;
import dev.ramet.simulation.internal.run.Harness;
import dev.ramet.simulation.internal.run.Trial;
import dev.ramet.simulation.internal.run.WorldTls;
import dev.ramet.support.Digests;
import dev.ramet.support.Json;
import dev.ramet.support.RawText;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One run of a plan in an exact machine. It passes each of the machine's turns on to the part of the harness that it concerns. */
final class ExactRun implements AutoCloseable {
    /**
     * What the snapshot's note says: which services keep running, what was asserted meanwhile, and whether clocks can jump.
     *
     * @param tls null in a snapshot from before the world had HTTPS
     */
    record Prepared(
            List<String> services, List<Assertion> assertions, boolean offsetsClocks, WorldTls.@Nullable Stored tls) {
        static Prepared of(ExactSnapshot snapshot) {
            try {
                return Json.MAPPER.readValue(snapshot.note(), Prepared.class);
            } catch (JsonProcessingException e) {
                throw new RametException("the snapshot " + snapshot.info().name() + " is damaged", e);
            }
        }
    }

    /** Follows a run from outside. It may read the machine, but must give it no order. */
    interface Observer {
        Observer NONE = new Observer() {};

        /** Before the machine runs on, until at most that time. */
        default void beforeTurn(ExactRun run, long untilNanos) {}

        /** Before any lane has acted on it. */
        default void afterTurn(ExactRun run, List<Sign> signs) {}
    }

    final Tape tape;
    final VirtualClock clock;
    final Trial trial;
    final Channels channels;
    final ExactStage stage;
    final Assertions assertions;
    private final Plan plan;
    private final HostCommands host;
    private final Trace trace = new Trace();
    private int branchesTaken;

    ExactRun(Harness harness, SimFile file, Prepared prepared, WorldTls tls, Plan plan, Tape tape) {
        this.tape = tape;
        this.plan = plan;
        clock = new VirtualClock(tape.startNanos());
        trial = new Trial(harness.plugins(), file.scenario(), tls, plan, clock, true);
        channels = new Channels(tape, clock);
        host = new HostCommands(file.system(), harness.caller());
        stage = new ExactStage(
                tape,
                clock,
                channels,
                host,
                trial.schedule,
                prepared.services(),
                file.scenario().spacing());
        assertions = new Assertions(prepared.assertions());
    }

    /** Runs the whole plan. Failures of the harness are thrown. */
    void exercise(Observer observer) {
        tape.order(new Order.Reseed(plan.seed()));
        assertions.all().stream()
                .filter(Assertion::isViolated)
                .forEach(assertion ->
                        trial.violate(assertion.message(), "an assertion failed while the system was prepared"));
        perform(() -> trial.exercise(stage), observer);
    }

    void perform(Runnable work, Observer observer) {
        clock.run(work, until -> {
            observer.beforeTurn(this, until);
            ExactMachine.Turn turn = tape.next(until);
            clock.advance(turn.nanos());
            trace.add(turn);
            List<Sign> signs = new ArrayList<>();
            turn.happenings().forEach(happening -> take(happening, signs));
            observer.afterTurn(this, signs);
            branchIfDue();
        });
    }

    /**
     * Once it has ended.
     *
     * @param digested false for a machine that was resumed, whose written memory would count from another start
     */
    ExactOutcome outcome(RunManifest.Subject subject, boolean digested) {
        List<String> turns = trace.lines(clock.zeroNanos());
        trial.logs.shift(-Duration.ofNanos(clock.zeroNanos()).toMillis());
        return new ExactOutcome(
                trial.outcome(subject, assertions.all(), records -> digested ? digest(records, turns) : null), turns);
    }

    /** The turns cover all that the services logged. */
    private String digest(byte[] records, List<String> turns) {
        MessageDigest digest = Digests.sha256();
        digest.update(records);
        turns.forEach(turn -> digest.update(RawText.encode(turn)));
        digest.update(RawText.encode(tape.machine.memoryDigest()));
        return Digests.finish(digest);
    }

    private void take(Happening happening, List<Sign> signs) {
        switch (happening) {
            case Happening.Logged(String service, Output output) ->
                trial.logs.add(service, clock.machineMs(), output).forEach(line -> signs.add(new Sign.LogLine(line)));
            case Happening.Started(String service) -> stage.started(service);
            case Happening.Exited(String service, int status) -> stage.exited(service, status);
            case Happening.Printed(int channel, Output output) -> channels.printed(channel, output);
            case Happening.Ended(int channel, int status) -> channels.ended(channel, status);
            case Happening.Connected connected -> channels.accept(connected, trial.world);
            case Happening.Refused(String service, String target) -> trial.undeclared.add(service, target);
            case Happening.Covered(String service, long edge) -> signs.add(new Sign.Edge(service, edge));
            case Happening.Reported(String service, String json) ->
                assertions.take(service, json).ifPresent(hit -> {
                    signs.add(new Sign.Asserted(hit.assertion()));
                    if (hit.assertion().isViolated()) {
                        trial.violate(hit.assertion().message(), "an assertion failed " + hit.place());
                    }
                });
        }
    }

    private void branchIfDue() {
        while (clock.hasRestarted()
                && branchesTaken < plan.branches().size()
                && plan.branches().get(branchesTaken).atNanos() <= clock.nowNanos()) {
            Plan next = plan.branches().get(branchesTaken++).plan();
            trial.schedule.branch(next);
            tape.order(new Order.Reseed(next.seed()));
            stage.vary("start");
        }
    }

    @Override
    public void close() {
        host.close();
    }
}
