package dev.ramet.simulation.internal.run;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import dev.ramet.api.service.SeedResult;
import dev.ramet.api.sim.Check;
import dev.ramet.simulation.internal.check.Linearizability;
import dev.ramet.simulation.internal.file.Scenario;
import dev.ramet.simulation.internal.report.HistoryEntry;
import dev.ramet.simulation.internal.report.LedgerEntry;
import dev.ramet.support.Json;
import dev.ramet.support.RawText;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs checks on a history and a ledger. One that cannot give a verdict fails the harness, unless it is about liveness. */
record Checker(
        Child.Setting setting,
        Plugins plugins,
        Supplier<List<HistoryEntry>> history,
        Supplier<List<LedgerEntry>> ledger) {
    private static final int MAX_MESSAGES = 20;
    private static final long RETRY_PAUSE_MS = 500;

    /** The check did not end in time. */
    private static final class Overdue extends RametException {
        Overdue(Duration limit) {
            super("it did not end within " + limit.toSeconds() + " s");
        }
    }

    List<SeedResult.Violation> once(Scenario.Step check) {
        try {
            return judge(check);
        } catch (RametException e) {
            throw new RametException("the check " + check.name() + ": " + e.getMessage(), e);
        }
    }

    List<SeedResult.Violation> untilItPasses(Scenario.Step check, Duration timeout) {
        Clock clock = setting.stage().clock();
        long end = clock.nowMs() + timeout.toMillis();
        while (true) {
            List<SeedResult.Violation> violations;
            try {
                violations = once(check);
            } catch (RametException e) {
                if (!(e.getCause() instanceof Overdue overdue)) {
                    throw e;
                }
                violations = List.of(violation(check, String.valueOf(overdue.getMessage())));
            }
            if (violations.isEmpty() || clock.nowMs() > end) {
                return violations;
            }
            clock.sleep(RETRY_PAUSE_MS);
        }
    }

    static Optional<JsonNode> objectIn(String line) {
        try {
            return Optional.of(Json.MAPPER.readTree(line)).filter(JsonNode::isObject);
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }

    private List<SeedResult.Violation> judge(Scenario.Step check) {
        return switch (check.code()) {
            case Scenario.Code.Command command -> byCommand(check, command);
            case Scenario.Code.Java(String name) -> byService(check, plugins.check(name));
            case Scenario.Code.Linearizable _ ->
                Linearizability.violations(check.name(), history.get(), check.timeout());
        };
    }

    private List<SeedResult.Violation> byCommand(Scenario.Step check, Scenario.Code.Command command) {
        List<SeedResult.Violation> violations = new CopyOnWriteArrayList<>();
        Consumer<String> take = line -> objectIn(line)
                .filter(verdict -> !verdict.path("ok").asBoolean(true) && violations.size() < MAX_MESSAGES)
                .ifPresent(verdict -> violations.add(new SeedResult.Violation(
                        check.name(), RawText.tame(verdict.path("message").asText(line)), namedBy(verdict))));
        try (Child child = new Child(command, setting, take)) {
            child.write(Journal.joined(history.get()));
            child.write(Journal.joined(ledger.get()));
            child.closeInput();
            int status = child.await(check.timeout()).orElseThrow(() -> new Overdue(check.timeout()));
            if (status != 0 && status != 1) {
                throw new RametException("it ended with status " + status + child.errors());
            }
            return status == 1 && violations.isEmpty()
                    ? List.of(violation(check, "it ended with status 1" + child.errors()))
                    : List.copyOf(violations);
        }
    }

    /** A verdict may give an id or a list of them, and a driver. */
    private List<SeedResult.OperationId> namedBy(JsonNode verdict) {
        JsonNode given = verdict.path("id");
        Set<String> ids = (given.isArray() ? given.valueStream() : Stream.of(given))
                .filter(JsonNode::isValueNode)
                .map(JsonNode::asText)
                .collect(Collectors.toSet());
        return history.get().stream()
                .filter(entry -> ids.contains(entry.id().asText())
                        && verdict.path("driver").asText(entry.driver()).equals(entry.driver()))
                .map(entry ->
                        new SeedResult.OperationId(entry.driver(), entry.id().asText()))
                .distinct()
                .limit(MAX_MESSAGES)
                .toList();
    }

    private List<SeedResult.Violation> byService(Scenario.Step check, Check code) {
        List<String> operations = history.get().stream().map(Journal::of).toList();
        List<String> calls = ledger.get().stream().map(Journal::of).toList();
        FutureTask<List<String>> verdict = new FutureTask<>(() -> code.violations(operations, calls, setting.stage()));
        Thread.ofVirtual().name("simulation check").start(verdict);
        try {
            return verdict.get(check.timeout().toMillis(), TimeUnit.MILLISECONDS).stream()
                    .limit(MAX_MESSAGES)
                    .map(message -> violation(check, message))
                    .toList();
        } catch (TimeoutException e) {
            throw new Overdue(check.timeout());
        } catch (ExecutionException e) {
            throw new RametException("it threw " + e.getCause(), e);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        } finally {
            verdict.cancel(true);
        }
    }

    private static SeedResult.Violation violation(Scenario.Step check, String message) {
        return new SeedResult.Violation(check.name(), RawText.tame(message));
    }
}
