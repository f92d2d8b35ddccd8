package dev.ramet.e2b.internal.sandbox;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a client chose for a sandbox, beyond what its VM and its snapshots keep by themselves.
 *
 * @param autoResume whether a request to the paused sandbox resumes it
 * @param retention how long it may stay paused
 * @param receipt null unless the request had an idempotency key
 */
@RecordBuilder
public record Settings(
        String template,
        Map<String, String> metadata,
        OnTimeout onTimeout,
        boolean autoResume,
        Duration retention,
        boolean publicPorts,
        @Nullable Receipt receipt)
        implements SettingsBuilder.With {
    /** What happens when its time is up. */
    public enum OnTimeout {
        KILL,
        PAUSE,
        PAUSE_FILES
    }

    /** A request's idempotency key, and the digest of its body. */
    public record Receipt(String key, String digest) {}
}
