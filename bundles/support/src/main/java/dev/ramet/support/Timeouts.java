package dev.ramet.support;

import java.time.Duration;
import java.util.Objects;

/** Stretches Ramet's deadlines by {@code RAMET_TIMEOUT_SCALE}, for slow hosts. The client has checked the value. */
public final class Timeouts {
    private static final long SCALE =
            Long.parseLong(Objects.requireNonNullElse(System.getenv("RAMET_TIMEOUT_SCALE"), "1"));

    private Timeouts() {}

    public static Duration seconds(long usual) {
        return Duration.ofSeconds(usual * SCALE);
    }
}
