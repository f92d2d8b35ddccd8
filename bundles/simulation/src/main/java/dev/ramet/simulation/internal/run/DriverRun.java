package dev.ramet.simulation.internal.run;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import dev.ramet.api.sim.Driver;
import dev.ramet.api.sim.Testbed;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.file.Scenario;
import dev.ramet.support.Json;
import dev.ramet.support.RawText;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs one driver to its end. It is given one planned operation at a time, or makes up its own. */
record DriverRun(Scenario.Workload driver, Plan plan, History history, Clock clock) {
    private static final Duration GLANCE = Duration.ofMillis(20);

    /** What a command is sent. */
    record Request(long id, String operation, JsonNode value) {}

    void run(Child.Setting setting, Plugins plugins) {
        try {
            switch (driver.step().code()) {
                case Scenario.Code.Command command -> runCommand(command, setting);
                case Scenario.Code.Java(String name) -> runJava(plugins.driver(name), setting.system());
            }
        } catch (RametException e) {
            throw new RametException("the driver " + name() + ": " + e.getMessage(), e);
        } finally {
            history.expire(name(), Duration.ZERO);
        }
    }

    private void runCommand(Scenario.Code.Command command, Child.Setting setting) {
        try (Child child = new Child(command, setting, this::take)) {
            issue(
                    operation -> child.write(Lines.joined(List.of(Json.MAPPER
                            .valueToTree(new Request(operation.id(), operation.operation(), operation.value()))
                            .toString()))),
                    () -> child.await(Duration.ZERO).ifPresent(status -> {
                        throw new RametException(
                                "it ended with status " + status + " before its operations did" + child.errors());
                    }));
            child.closeInput();
            long end = Math.max(plan.durationMs(), clock.nowMs())
                    + driver.step().timeout().toMillis();
            OptionalInt status = OptionalInt.empty();
            while (status.isEmpty() && clock.nowMs() < end) {
                status = child.await(GLANCE);
                history.expire(name(), driver.step().timeout());
            }
            if (status.orElse(0) != 0) {
                throw new RametException("it ended with status " + status.getAsInt() + child.errors());
            }
        }
    }

    private void runJava(Driver code, Testbed system) {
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
                                    }
                                })
                                .unstarted(() -> perform(code, operation, system));
                        current.getAndSet(thread).interrupt();
                        thread.start();
                    },
                    requireSound);
            requireSound.run();
        } finally {
            requireNonNull(current.get()).interrupt();
        }
    }

    private void perform(Driver code, Plan.Operation operation, Testbed system) {
        try {
            Driver.Completion done =
                    code.perform(operation.operation(), operation.value().toString(), system);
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

    private void issue(Consumer<Plan.Operation> send, Runnable requireAlive) {
        for (Plan.Operation operation : plan.operations()) {
            if (operation.driver().equals(name())) {
                clock.sleepUntil(operation.atMs());
                CountDownLatch ended =
                        history.invoke(name(), idOf(operation), operation.operation(), operation.value());
                send.accept(operation);
                awaitEnd(ended, requireAlive);
            }
        }
    }

    private void awaitEnd(CountDownLatch ended, Runnable requireAlive) {
        try {
            while (!ended.await(GLANCE.toMillis(), TimeUnit.MILLISECONDS)) {
                try {
                    requireAlive.run();
                } catch (RametException e) {
                    // A command may answer its last operation and end, both since the last glance.
                    if (ended.getCount() > 0) {
                        throw e;
                    }
                }
                history.expire(name(), driver.step().timeout());
            }
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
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
