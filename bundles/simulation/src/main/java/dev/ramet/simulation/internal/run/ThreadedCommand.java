package dev.ramet.simulation.internal.run;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Output;
import dev.ramet.support.Timeouts;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** A command on the host or in a VM, whose streams are served by threads of its own. */
public final class ThreadedCommand implements Command {
    private interface Input {
        void write(byte[] bytes) throws IOException;
    }

    /** A command that does not read must not hold up its caller. */
    private final ExecutorService writer = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().daemon().name("simulation input").factory());

    private final Clock clock;
    private final Listener listener;
    private final Input input;
    private final Closeable endOfInput;
    private final Runnable kill;

    /** On the host, with no other variables than these. */
    public ThreadedCommand(
            List<String> arguments, Path directory, Map<String, String> variables, Clock clock, Listener listener) {
        this.clock = clock;
        this.listener = listener;
        Process process = onHost(arguments, directory, variables);
        input = bytes -> {
            process.getOutputStream().write(bytes);
            process.getOutputStream().flush();
        };
        endOfInput = process.getOutputStream();
        kill = () -> Stream.concat(Stream.of(process.toHandle()), process.descendants())
                .toList()
                .forEach(ProcessHandle::destroyForcibly);
        Thread stderr = inBackground(() -> drain(process.getErrorStream(), Output.Stream.STDERR));
        Thread stdout = inBackground(() -> drain(process.getInputStream(), Output.Stream.STDOUT));
        inBackground(() -> awaitOnHost(process, List.of(stdout, stderr)));
    }

    ThreadedCommand(Attachment guest, Clock clock, Listener listener) {
        this.clock = clock;
        this.listener = listener;
        AtomicLong written = new AtomicLong();
        input = bytes -> guest.write(written.getAndAdd(bytes.length), bytes);
        endOfInput = guest::closeInput;
        kill = guest::close;
        inBackground(() -> {
            for (Optional<Output> output = guest.next(); output.isPresent(); output = guest.next()) {
                listener.printed(output.get());
            }
            listener.exited(guest.exitStatus());
        });
    }

    @Override
    public Clock clock() {
        return clock;
    }

    @Override
    public void write(byte[] bytes) {
        inTurn(() -> input.write(bytes));
    }

    @Override
    public void closeInput() {
        inTurn(endOfInput);
    }

    @Override
    public void kill() {
        kill.run();
        writer.shutdownNow();
    }

    private static Process onHost(List<String> arguments, Path directory, Map<String, String> variables) {
        // By env, so that the caller's PATH is searched, and not the daemon's.
        ProcessBuilder command = new ProcessBuilder(Stream.concat(Stream.of("/usr/bin/env", "--"), arguments.stream())
                        .toList())
                .directory(directory.toFile());
        try {
            command.environment().clear();
            command.environment().putAll(variables);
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
            listener.exited(code);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    private void drain(InputStream stream, Output.Stream kind) {
        byte[] buffer = new byte[8192];
        try (stream) {
            for (int count = stream.read(buffer); count >= 0; count = stream.read(buffer)) {
                listener.printed(new Output(kind, ByteBuffer.wrap(buffer, 0, count)));
            }
        } catch (IOException e) {
            // It has been killed.
        }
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
                listener.failed(e);
            } finally {
                clock.announce();
            }
        });
    }
}
