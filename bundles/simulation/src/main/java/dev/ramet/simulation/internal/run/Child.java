package dev.ramet.simulation.internal.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.sim.Testbed;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.simulation.internal.file.Scenario;
import dev.ramet.support.RawText;
import dev.ramet.support.Timeouts;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** A user's command, on the host or in a service. Its output is read line by line on threads of its own. */
final class Child implements AutoCloseable {
    private static final int MAX_LINE_BYTES = 1 << 20;
    private static final int KEPT_CHARACTERS = 2000;

    /** Where commands run, and what they are told. */
    record Setting(Testbed system, Path directory, Map<String, String> hostVariables, Map<String, String> variables) {}

    private interface Input {
        void write(byte[] bytes) throws IOException;
    }

    private final Consumer<String> lines;
    private final ByteArrayOutputStream partial = new ByteArrayOutputStream();
    private final StringBuilder errors = new StringBuilder();
    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    /** A command that does not read must not hold up its caller. */
    private final ExecutorService writer = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().daemon().name("simulation input").factory());

    private final Input input;
    private final Closeable endOfInput;
    private final Runnable kill;

    /** If the consumer of its lines throws, so does {@link #await}. */
    Child(Scenario.Code.Command command, Setting setting, Consumer<String> lines) {
        this.lines = lines;
        String service = command.service();
        if (service == null) {
            Process process = onHost(command.arguments(), setting);
            input = bytes -> {
                process.getOutputStream().write(bytes);
                process.getOutputStream().flush();
            };
            endOfInput = process.getOutputStream();
            kill = () -> Stream.concat(Stream.of(process.toHandle()), process.descendants())
                    .toList()
                    .forEach(ProcessHandle::destroyForcibly);
            Thread stderr = inBackground(() -> drain(process.getErrorStream(), this::noteErrors));
            Thread stdout = inBackground(() -> drain(process.getInputStream(), this::split));
            inBackground(() -> awaitOnHost(process, List.of(stdout, stderr)));
        } else {
            List<String> variables = setting.variables().entrySet().stream()
                    .map(entry -> entry.getKey() + "=" + entry.getValue())
                    .toList();
            Attachment guest = setting.system()
                    .vm(service)
                    .exec(
                            new ProcessSpec(command.arguments(), variables, "", "", null, true, false),
                            Vm.Place.CONTAINER);
            AtomicLong written = new AtomicLong();
            input = bytes -> guest.write(written.getAndAdd(bytes.length), bytes);
            endOfInput = guest::closeInput;
            kill = guest::close;
            inBackground(() -> awaitInGuest(guest));
        }
    }

    void write(byte[] bytes) {
        inTurn(() -> input.write(bytes));
    }

    void closeInput() {
        inTurn(endOfInput);
    }

    /** Empty if it still runs after that time. */
    OptionalInt await(Duration limit) {
        try {
            return OptionalInt.of(status.get(Math.max(0, limit.toMillis()), TimeUnit.MILLISECONDS));
        } catch (TimeoutException e) {
            return OptionalInt.empty();
        } catch (ExecutionException e) {
            throw new RametException(String.valueOf(requireNonNull(e.getCause()).getMessage()), e);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    /** The end of its standard error, to follow a message. */
    synchronized String errors() {
        String text = RawText.tame(errors.toString()).strip();
        return text.isEmpty() ? "" : ": " + text;
    }

    @Override
    public void close() {
        kill.run();
        writer.shutdownNow();
    }

    private static Process onHost(List<String> arguments, Setting setting) {
        // By env, so that the caller's PATH is searched, and not the daemon's.
        ProcessBuilder command = new ProcessBuilder(Stream.concat(Stream.of("/usr/bin/env", "--"), arguments.stream())
                        .toList())
                .directory(setting.directory().toFile());
        try {
            command.environment().clear();
            command.environment().putAll(setting.hostVariables());
            command.environment().putAll(setting.variables());
            return command.start();
        } catch (IOException e) {
            throw RametException.cannot("run " + arguments.getFirst(), e);
        }
    }

    /** A process that it has left behind may keep its pipes open. */
    private void awaitOnHost(Process process, List<Thread> readers) {
        try {
            int code = process.waitFor();
            for (Thread reader : readers) {
                reader.join(Timeouts.seconds(5));
            }
            finish(code);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    private void awaitInGuest(Attachment guest) {
        for (Optional<Output> output = guest.next(); output.isPresent(); output = guest.next()) {
            if (output.get().stream() == Output.Stream.STDOUT) {
                split(output.get().bytes());
            } else {
                noteErrors(output.get().bytes());
            }
        }
        finish(guest.exitStatus());
    }

    private void finish(int code) {
        split(ByteBuffer.wrap(new byte[] {'\n'}));
        status.complete(code);
    }

    private static void drain(InputStream stream, Consumer<ByteBuffer> sink) {
        byte[] buffer = new byte[8192];
        try (stream) {
            for (int count = stream.read(buffer); count >= 0; count = stream.read(buffer)) {
                sink.accept(ByteBuffer.wrap(buffer, 0, count));
            }
        } catch (IOException e) {
            // It has been killed.
        }
    }

    private synchronized void split(ByteBuffer bytes) {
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

    private synchronized void noteErrors(ByteBuffer bytes) {
        errors.append(UTF_8.decode(bytes)).delete(0, Math.max(0, errors.length() - KEPT_CHARACTERS));
    }

    private void inTurn(Closeable step) {
        writer.execute(() -> {
            try {
                step.close();
            } catch (IOException | RametException e) {
                // It has ended, or closed its input, which its status will tell.
            }
        });
    }

    private Thread inBackground(Runnable work) {
        return Thread.ofPlatform().daemon().name("simulation command").start(() -> {
            try {
                work.run();
            } catch (RuntimeException e) {
                status.completeExceptionally(e);
            }
        });
    }
}
