package dev.ramet.support;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.StartFailure;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** How a command with a time limit ended. */
public record CommandEnd(int exitCode, boolean timedOut) {
    /** With the exit status of a command that was sent SIGKILL. */
    private static final CommandEnd TIMED_OUT = new CommandEnd(137, true);

    /** Starts it, gives it its input, and passes its output on. One that cannot be started says why on standard error, as in a shell. */
    public static CommandEnd await(
            Supplier<Attachment> starter, byte[] input, Duration timeout, Consumer<Output> reader) {
        try (Attachment command = starter.get()) {
            return follow(command, input, timeout, reader);
        } catch (StartFailure e) {
            reader.accept(new Output(Output.Stream.STDERR, ByteBuffer.wrap(RawText.encode(e.getMessage() + "\n"))));
            return new CommandEnd(e.status(), false);
        }
    }

    private static CommandEnd follow(Attachment command, byte[] input, Duration timeout, Consumer<Output> reader) {
        Thread feeder = Thread.ofVirtual().name("command's input").start(() -> feed(command, input));
        Deadline deadline = new Deadline(timeout, command::close);
        try (deadline) {
            for (Optional<Output> piece = command.next(); piece.isPresent(); piece = command.next()) {
                reader.accept(piece.get());
            }
            return deadline.expired() ? TIMED_OUT : new CommandEnd(command.exitStatus(), false);
        } catch (RametException e) {
            if (deadline.expired()) {
                return TIMED_OUT;
            }
            throw e;
        } finally {
            feeder.interrupt();
        }
    }

    private static void feed(Attachment command, byte[] input) {
        try {
            if (input.length > 0) {
                command.write(0, input);
            }
            command.closeInput();
        } catch (RametException e) {
            // It has ended without reading all of that.
        }
    }
}
