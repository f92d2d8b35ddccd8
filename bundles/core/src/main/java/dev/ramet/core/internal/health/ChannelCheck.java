package dev.ramet.core.internal.health;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.HealthLog;
import dev.ramet.api.vm.Output;
import dev.ramet.core.internal.link.GuestChannel;
import dev.ramet.support.Deadline;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** A check that opens a channel, and judges the start of its output and its ending. */
abstract class ChannelCheck implements Check {
    private static final int KEPT_BYTES = 4096;
    private static final int NO_STATUS = -1;

    private final Duration timeout;

    ChannelCheck(Duration timeout) {
        this.timeout = timeout;
    }

    abstract GuestChannel open();

    /** Whether the output so far is enough to judge by. */
    abstract boolean isEnough(String output);

    abstract HealthLog.Probe judge(Instant start, String output, GuestChannel channel);

    @Override
    public final HealthLog.Probe run() {
        Instant start = Instant.now();
        try (GuestChannel channel = open();
                Deadline deadline = new Deadline(timeout, channel::close)) {
            String output = read(channel);
            return deadline.expired()
                    ? new HealthLog.Probe(start, Instant.now(), NO_STATUS, timedOut(output))
                    : judge(start, output, channel);
        } catch (RametException e) {
            return new HealthLog.Probe(start, Instant.now(), NO_STATUS, String.valueOf(e.getMessage()));
        }
    }

    private String read(GuestChannel channel) {
        ByteBuffer kept = ByteBuffer.allocate(KEPT_BYTES);
        String text = "";
        for (Optional<Output> output = channel.next(); output.isPresent(); output = channel.next()) {
            ByteBuffer bytes = output.get().bytes();
            boolean fits = bytes.remaining() <= kept.remaining();
            kept.put(fits ? bytes : bytes.slice(bytes.position(), kept.remaining()));
            text = new String(kept.array(), 0, kept.position(), UTF_8) + (fits ? "" : "...");
            if (isEnough(text)) {
                break;
            }
        }
        return text;
    }

    /** In Docker's words. */
    private String timedOut(String output) {
        return "Health check exceeded timeout (%s)%s"
                .formatted(
                        timeout.toMillisPart() == 0 ? timeout.toSeconds() + "s" : timeout.toMillis() + "ms",
                        output.isEmpty() ? "" : ": " + output);
    }
}
