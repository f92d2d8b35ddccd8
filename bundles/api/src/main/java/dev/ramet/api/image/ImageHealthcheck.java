package dev.ramet.api.image;

import java.time.Duration;
import java.util.List;

/**
 * An image's health check. Zero stands for a value that the image leaves unset.
 *
 * @param command the arguments to run; a shell form is already wrapped in {@code /bin/sh -c}
 */
public record ImageHealthcheck(
        List<String> command,
        Duration interval,
        Duration timeout,
        Duration startPeriod,
        Duration startInterval,
        int retries) {
    public ImageHealthcheck {
        command = List.copyOf(command);
    }
}
