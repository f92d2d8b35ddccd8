package dev.ramet.commands.internal.verb;

import dev.ramet.api.group.Lease;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that have a VM or a group removed unasked. */
public final class LeaseOptions {
    @Option(
            names = "--ttl",
            paramLabel = "DURATION",
            converter = Values.Seconds.class,
            description = "Remove it after this long, such as 90m.")
    private @Nullable Duration timeToLive;

    @Option(names = "--owner", paramLabel = "PID", description = "Remove it once this process has ended.")
    private long owner;

    public Lease toLease() {
        return new Lease(timeToLive, owner);
    }
}
