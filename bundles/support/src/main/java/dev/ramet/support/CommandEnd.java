package dev.ramet.support;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.StartFailure;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;

/** How a command with a time limit ended. */
public record CommandEnd(int exitCode, boolean timedOut) {
    private static final int KILLED = 137;

    /** Gives it its input, passes its output on, and closes it. One that cannot be started says why on standard error, as in a shell. */
    public static CommandEnd await(Attachment command, byte[] input, Duration timeout, Consumer<Output> reader) {
        Thread feeder = Thread.ofVirtual().name("command's input").start(() -> feed(command, input));
        try (command;
                Deadline deadline = new Deadline(timeout, command::close)) {
            try {
                for (Optional<Output> piece = command.next(); piece.isPresent(); piece = command.next()) {
                    reader.accept(piece.get());
                }
                return deadline.expired() ? new CommandEnd(KILLED, true) : new CommandEnd(command.exitStatus(), false);
            } catch (StartFailure e) {
                reader.accept(new Output(Output.Stream.STDERR, ByteBuffer.wrap(RawText.encode(e.getMessage() + "\n"))));
                return new CommandEnd(e.status(), false);
            } catch (RametException e) {
                if (deadline.expired()) {
                    return new CommandEnd(KILLED, true);
                }
                throw e;
            }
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
