package dev.ramet.core.internal.confinement;

import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Tells a home's user of a lasting condition, the first time only. */
public record OnceOnly(Home home, Progress progress) {
    public void notice(String subject, String line) {
        Path marker = home.state().resolve(subject + "-warning-shown");
        if (Files.exists(marker)) {
            return;
        }
        progress.notice(line);
        try {
            Files.write(marker, new byte[0]);
        } catch (IOException e) {
            // It will be said again.
        }
    }
}
