package dev.ramet.simulation.internal.run;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import dev.ramet.api.sim.Check;
import dev.ramet.simulation.internal.file.Scenario;
import dev.ramet.support.Json;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** Runs checks. One that cannot give a verdict fails the harness, unless it is about liveness. */
record Checker(Child.Setting setting, Plugins plugins, Lines history, Lines ledger) {
    private static final int MAX_MESSAGES = 20;
    private static final long RETRY_PAUSE_MS = 500;

    /** The check did not end in time. */
    private static final class Overdue extends RametException {
        Overdue(Duration limit) {
            super("it did not end within " + limit.toSeconds() + " s");
        }
    }

    List<String> once(Scenario.Step check) {
        try {
            return judge(check);
        } catch (RametException e) {
            throw new RametException("the check " + check.name() + ": " + e.getMessage(), e);
        }
    }

    List<String> untilItPasses(Scenario.Step check, Duration timeout) {
        long end = System.nanoTime() + timeout.toNanos();
        while (true) {
            List<String> messages;
            try {
                messages = once(check);
            } catch (RametException e) {
                if (!(e.getCause() instanceof Overdue overdue)) {
                    throw e;
                }
                messages = List.of(String.valueOf(overdue.getMessage()));
            }
            if (messages.isEmpty() || System.nanoTime() - end > 0) {
                return messages;
            }
            Clock.sleep(RETRY_PAUSE_MS);
        }
    }

    static Optional<JsonNode> objectIn(String line) {
        try {
            return Optional.of(Json.MAPPER.readTree(line)).filter(JsonNode::isObject);
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }

    private List<String> judge(Scenario.Step check) {
        return switch (check.code()) {
            case Scenario.Code.Command command -> byCommand(command, check.timeout());
            case Scenario.Code.Java(String name) -> byService(plugins.check(name), check.timeout());
        };
    }

    private List<String> byCommand(Scenario.Code.Command command, Duration limit) {
        List<String> messages = new CopyOnWriteArrayList<>();
        Consumer<String> take = line -> objectIn(line)
                .filter(verdict -> !verdict.path("ok").asBoolean(true) && messages.size() < MAX_MESSAGES)
                .ifPresent(verdict -> messages.add(verdict.path("message").asText(line)));
        try (Child child = new Child(command, setting, take)) {
            child.write(Lines.joined(history.all()));
            child.write(Lines.joined(ledger.all()));
            child.closeInput();
            int status = child.await(limit).orElseThrow(() -> new Overdue(limit));
            if (status != 0 && status != 1) {
                throw new RametException("it ended with status " + status + child.errors());
            }
            return status == 1 && messages.isEmpty()
                    ? List.of("it ended with status 1" + child.errors())
                    : List.copyOf(messages);
        }
    }

    private List<String> byService(Check code, Duration limit) {
        FutureTask<List<String>> verdict =
                new FutureTask<>(() -> code.violations(history.all(), ledger.all(), setting.system()));
        Thread.ofVirtual().name("simulation check").start(verdict);
        try {
            return verdict.get(limit.toMillis(), TimeUnit.MILLISECONDS).stream()
                    .limit(MAX_MESSAGES)
                    .toList();
        } catch (TimeoutException e) {
            throw new Overdue(limit);
        } catch (ExecutionException e) {
            throw new RametException("it threw " + e.getCause(), e);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        } finally {
            verdict.cancel(true);
        }
    }
}
