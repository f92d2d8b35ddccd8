package dev.ramet.simulation.internal.run;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import dev.ramet.api.sim.Driver;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.file.Scenario;
import dev.ramet.support.Json;
import dev.ramet.support.RawText;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Runs one driver to its end. It is given one planned operation at a time, or makes up its own. */
record DriverRun(Scenario.Workload driver, Schedule schedule, History history, Stage stage) {

    /** What a command is sent. */
    record Request(long id, String operation, JsonNode value) {}

    void run(Child.Setting setting, Plugins plugins) {
        try {
            switch (driver.step().code()) {
                case Scenario.Code.Command command -> runCommand(command, setting);
                case Scenario.Code.Java(String name) -> runJava(plugins.driver(name));
                case Scenario.Code.Linearizable _ -> throw new IllegalStateException("a check is no driver");
            }
        } catch (RametException e) {
            throw new RametException("the driver " + name() + ": " + e.getMessage(), e);
        } finally {
            history.expire(name(), Duration.ZERO);
        }
    }

    private void runCommand(Scenario.Code.Command command, Child.Setting setting) {
        try (Child child = new Child(command, setting, this::take)) {
            driver.step().service().ifPresent(service -> stage.spareUntil(service, child::hasSpoken));
            issue(
                    operation -> child.write(Journal.joined(
                            List.of(new Request(operation.id(), operation.operation(), operation.value())))),
                    child::hasEnded,
                    () -> child.await(Duration.ZERO).ifPresent(status -> {
                        throw new RametException(
                                "it ended with status " + status + " before its operations did" + child.errors());
                    }));
            child.closeInput();
            awaitEnd(child);
            int status = child.await(Duration.ZERO).orElse(0);
            if (status != 0) {
                throw new RametException("it ended with status " + status + child.errors());
            }
        }
    }

    /** Meanwhile it may make up operations, which time out as others do. */
    private void awaitEnd(Child child) {
        Clock clock = stage.clock();
        Duration timeout = driver.step().timeout();
        long issuedMs = clock.nowMs();
        LongSupplier end = () -> Math.max(schedule.leg().durationMs(), issuedMs) + timeout.toMillis();
        while (!child.hasEnded() && clock.nowMs() < end.getAsLong()) {
            long expiry = history.nextExpiryMs(name(), timeout);
            clock.await(
                    () -> child.hasEnded() || history.nextExpiryMs(name(), timeout) != expiry,
                    Math.min(expiry, end.getAsLong()));
            history.expire(name(), timeout);
        }
    }

    private void runJava(Driver code) {
        AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
        AtomicReference<Thread> current =
                new AtomicReference<>(Thread.ofVirtual().unstarted(() -> {}));
        Runnable requireSound = () -> Optional.ofNullable(failure.get()).ifPresent(cause -> {
            throw new RametException("it threw " + cause, cause);
        });
        try {
            issue(
                    operation -> {
                        Thread thread = Thread.ofVirtual()
                                .uncaughtExceptionHandler((own, cause) -> {
                                    if (!own.isInterrupted()) {
                                        failure.set(cause);
                                        stage.clock().announce();
                                    }
                                })
                                .unstarted(() -> perform(code, operation));
                        current.getAndSet(thread).interrupt();
                        thread.start();
                    },
                    () -> failure.get() != null,
                    requireSound);
            requireSound.run();
        } finally {
            requireNonNull(current.get()).interrupt();
        }
    }

    private void perform(Driver code, Plan.Operation operation) {
        try {
            Driver.Completion done =
                    code.perform(operation.operation(), operation.value().toString(), stage);
            if (done.type() == Driver.Type.INVOKE) {
                throw new IllegalArgumentException("an operation cannot end in invoke");
            }
            history.complete(name(), idOf(operation), done.type(), Json.MAPPER.readTree(done.valueJson()));
        } catch (InterruptedException e) {
            // It has timed out.
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void issue(Consumer<Plan.Operation> send, BooleanSupplier hasEnded, Runnable requireAlive) {
        Plan leg;
        do {
            leg = schedule.leg();
            for (Plan.Operation operation : leg.operations()) {
                if (operation.driver().equals(name()) && schedule.reaches(operation.atMs(), leg)) {
                    stage.vary(name() + " " + operation.id());
                    history.invoke(name(), idOf(operation), operation.operation(), operation.value());
                    send.accept(operation);
                    awaitCompletion(idOf(operation), hasEnded, requireAlive);
                }
            }
        } while (!driver.operations().isEmpty() && schedule.awaitBranchFrom(leg));
    }

    private void awaitCompletion(JsonNode id, BooleanSupplier hasEnded, Runnable requireAlive) {
        Duration timeout = driver.step().timeout();
        while (history.isUnderWay(name(), id)) {
            stage.clock()
                    .await(
                            () -> hasEnded.getAsBoolean() || !history.isUnderWay(name(), id),
                            history.nextExpiryMs(name(), timeout));
            // A command may answer its last operation and then end, so the two are looked at in the other order.
            if (hasEnded.getAsBoolean() && history.isUnderWay(name(), id)) {
                requireAlive.run();
            }
            history.expire(name(), timeout);
        }
    }

    private void take(String line) {
        JsonNode entry = Checker.objectIn(line)
                .filter(object ->
                        object.hasNonNull("id") && object.path("type").asText().matches("invoke|ok|fail|info"))
                .orElseThrow(() -> new RametException(
                        "it printed a line that is no JSON object with an id and a type of invoke, ok, fail or info: "
                                + RawText.tame(line.substring(0, Math.min(line.length(), 200)))));
        Driver.Type type = Driver.Type.valueOf(entry.path("type").asText().toUpperCase(Locale.ROOT));
        JsonNode value = entry.has("value") ? entry.path("value") : Json.MAPPER.nullNode();
        if (type == Driver.Type.INVOKE) {
            stage.vary(name() + " " + entry.path("id").asText());
            history.invoke(name(), entry.path("id"), entry.path("operation").asText(), value);
        } else {
            history.complete(name(), entry.path("id"), type, value);
        }
    }

    private static JsonNode idOf(Plan.Operation operation) {
        return Json.MAPPER.getNodeFactory().numberNode(operation.id());
    }

    private String name() {
        return driver.step().name();
    }
}
