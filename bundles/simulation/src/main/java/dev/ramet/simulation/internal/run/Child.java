package dev.ramet.simulation.internal.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Output;
import dev.ramet.simulation.internal.file.Scenario;
import dev.ramet.support.RawText;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A user's command, on the host or in a service, whose output is read line by line. */
public final class Child implements AutoCloseable {
    private static final int MAX_LINE_BYTES = 1 << 20;
    private static final int KEPT_CHARACTERS = 2000;

    /** Where commands run, and what they are told. */
    public record Setting(Stage stage, Map<String, String> variables) {
        public Setting(Stage stage, Scenario scenario) {
            this(
                    stage,
                    Map.of(
                            "RAMET_SEED",
                            "" + stage.seed(),
                            "RAMET_DURATION_MS",
                            "" + scenario.duration().toMillis()));
        }
    }

    private final Reader reader;
    private final Command command;

    /** If the consumer of its lines throws, so does {@link #await}. */
    public Child(Scenario.Code.Command code, Setting setting, Consumer<String> lines) {
        reader = new Reader(lines);
        command = setting.stage().start(code, setting.variables(), reader);
    }

    /** Runs a step of the set-up, and throws unless it succeeds. */
    public static void runStep(Scenario.Step step, Setting setting) {
        try (Child child = new Child((Scenario.Code.Command) step.code(), setting, _ -> {})) {
            child.closeInput();
            int status = child.await(step.timeout())
                    .orElseThrow(() -> new RametException(
                            "it did not end within " + step.timeout().toSeconds() + " s"));
            if (status != 0) {
                throw new RametException("it ended with status " + status + child.errors());
            }
        } catch (RametException e) {
            throw new RametException(step.name() + " of the set-up: " + e.getMessage(), e);
        }
    }

    void write(byte[] bytes) {
        command.write(bytes);
    }

    public void closeInput() {
        command.closeInput();
    }

    boolean hasSpoken() {
        return reader.spoken;
    }

    boolean hasEnded() {
        return reader.status.isDone();
    }

    /** Empty if it still runs after that time. */
    public OptionalInt await(Duration limit) {
        if (!command.clock().await(this::hasEnded, command.clock().nowMs() + limit.toMillis())) {
            return OptionalInt.empty();
        }
        if (reader.status.isCompletedExceptionally()) {
            Throwable cause = reader.status.exceptionNow();
            throw new RametException(String.valueOf(cause.getMessage()), cause);
        }
        return OptionalInt.of(reader.status.resultNow());
    }

    /** The end of its standard error, to follow a message. */
    public String errors() {
        String text = RawText.tame(reader.errors()).strip();
        return text.isEmpty() ? "" : ": " + text;
    }

    @Override
    public void close() {
        command.kill();
    }

    private static final class Reader implements Command.Listener {
        final CompletableFuture<Integer> status = new CompletableFuture<>();
        volatile boolean spoken;
        private final Consumer<String> lines;
        private final ByteArrayOutputStream partial = new ByteArrayOutputStream();
        private final StringBuilder errors = new StringBuilder();

        Reader(Consumer<String> lines) {
            this.lines = lines;
        }

        @Override
        public synchronized void printed(Output output) {
            if (output.stream() == Output.Stream.STDOUT) {
                spoken = true;
                split(output.bytes());
            } else {
                errors.append(UTF_8.decode(output.bytes())).delete(0, Math.max(0, errors.length() - KEPT_CHARACTERS));
            }
        }

        @Override
        public synchronized void exited(int code) {
            split(ByteBuffer.wrap(new byte[] {'\n'}));
            status.complete(code);
        }

        @Override
        public void failed(RuntimeException cause) {
            status.completeExceptionally(cause);
        }

        synchronized String errors() {
            return errors.toString();
        }

        private void split(ByteBuffer bytes) {
            while (bytes.hasRemaining()) {
                byte next = bytes.get();
                if (next != '\n') {
                    partial.write(next);
                    if (partial.size() > MAX_LINE_BYTES) {
                        throw new RametException("it printed a line of over 1 MiB");
                    }
                } else {
                    String line = partial.toString(UTF_8).strip();
                    partial.reset();
                    if (!line.isEmpty()) {
                        lines.accept(line);
                    }
                }
            }
        }
    }
}
