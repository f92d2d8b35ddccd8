package dev.ramet.core.internal.health;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Output;
import dev.ramet.core.internal.link.GuestChannel;
import dev.ramet.support.Deadline;
import dev.ramet.support.RawText;
import java.time.Duration;
import java.util.Optional;

/** A check that opens a channel, and judges the start of its output and its ending. */
abstract class ChannelCheck implements Check {
    private static final int KEPT_BYTES = 1024;

    private final Duration timeout;

    ChannelCheck(Duration timeout) {
        this.timeout = timeout;
    }

    abstract GuestChannel open();

    /** Whether the output so far is enough to judge by. */
    abstract boolean isEnough(String output);

    abstract Optional<String> judge(String output, GuestChannel channel);

    @Override
    public final Optional<String> run() {
        try (GuestChannel channel = open();
                Deadline deadline = new Deadline(timeout, channel::close)) {
            StringBuilder kept = new StringBuilder();
            for (Optional<Output> output = channel.next(); output.isPresent(); output = channel.next()) {
                kept.append(UTF_8.decode(output.get().bytes()));
                kept.setLength(Math.min(kept.length(), KEPT_BYTES));
                if (isEnough(kept.toString())) {
                    break;
                }
            }
            return deadline.expired()
                    ? Optional.of("no result within " + timeout.toSeconds() + " s")
                    : judge(RawText.tame(kept.toString()).strip(), channel);
        } catch (RametException e) {
            return Optional.of(String.valueOf(e.getMessage()));
        }
    }
}
