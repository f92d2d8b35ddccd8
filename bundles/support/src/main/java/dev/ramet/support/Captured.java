package dev.ramet.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Output;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** A command that has ended, with the beginning of each of its streams. */
public record Captured(int exitCode, boolean timedOut, String stdout, String stderr, boolean truncated) {
    /** As {@link CommandEnd#await}. Output beyond the limit is read and dropped. */
    public static Captured of(Supplier<Attachment> command, byte[] input, Duration timeout, int maxBytes) {
        ByteArrayOutputStream stdout = new ByteArrayOutputStream();
        ByteArrayOutputStream stderr = new ByteArrayOutputStream();
        AtomicBoolean truncated = new AtomicBoolean();
        CommandEnd end = CommandEnd.await(command, input, timeout, piece -> {
            ByteArrayOutputStream kept = piece.stream() == Output.Stream.STDOUT ? stdout : stderr;
            ByteBuffer bytes = piece.bytes();
            byte[] fitting = new byte[Math.min(bytes.remaining(), maxBytes - kept.size())];
            truncated.compareAndSet(false, bytes.get(fitting).hasRemaining());
            kept.writeBytes(fitting);
        });
        return new Captured(
                end.exitCode(), end.timedOut(), stdout.toString(UTF_8), stderr.toString(UTF_8), truncated.get());
    }
}
