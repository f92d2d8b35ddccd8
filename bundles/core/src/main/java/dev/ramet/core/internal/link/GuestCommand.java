package dev.ramet.core.internal.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Output;
import dev.ramet.support.Deadline;
import dev.ramet.support.RawText;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;

/** Waits for a command that Ramet runs in a guest for its own ends. */
public final class GuestCommand {
    private static final int SHOWN_CHARACTERS = 1000;
    private static final int MAX_OUTPUT_BYTES = 1 << 20;

    private GuestCommand() {}

    /** Returns its standard output, cut off after 1 MiB. Any other outcome than status 0 in time is an exception. */
    public static byte[] finish(GuestChannel command, String what, Duration limit) {
        StringBuilder said = new StringBuilder();
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        try (command;
                Deadline deadline = new Deadline(limit, command::close)) {
            for (Optional<Output> output = command.next(); output.isPresent(); output = command.next()) {
                ByteBuffer bytes = output.get().bytes();
                if (output.get().stream() == Output.Stream.STDOUT) {
                    byte[] kept = new byte[Math.min(bytes.remaining(), MAX_OUTPUT_BYTES - printed.size())];
                    bytes.get(0, kept);
                    printed.writeBytes(kept);
                }
                said.append(UTF_8.decode(bytes)).delete(0, Math.max(0, said.length() - SHOWN_CHARACTERS));
            }
            if (deadline.expired()) {
                throw new RametException(what + " did not end within " + limit.toSeconds() + " s");
            }
            if (command.exitStatus() != 0) {
                throw new RametException("%s ended with status %d: %s"
                        .formatted(
                                what,
                                command.exitStatus(),
                                RawText.tame(said.toString()).strip()));
            }
            return printed.toByteArray();
        }
    }
}
