package dev.ramet.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * For the crash tests. While the file that the property {@code ramet.crashes} names exists, the daemon dies the first
 * time that it reaches each place where a resource is taken or recorded, and lists that place in the file.
 */
final class CrashPoints {
    private static final @Nullable String FILE = System.getProperty("ramet.crashes");

    private CrashPoints() {}

    static void pass() {
        pass("");
    }

    /** The step's name sets it apart from the others that the same callers reach. */
    static void pass(String step) {
        if (FILE != null) {
            dieIfNew(Path.of(FILE), step);
        }
    }

    private static synchronized void dieIfNew(Path file, String step) {
        String place = StackWalker.getInstance()
                .walk(frames -> frames.filter(frame -> frame.getClassName().startsWith("dev.ramet.")
                                && !frame.getClassName().startsWith("dev.ramet.support."))
                        .limit(2)
                        .map(frame -> frame.getFileName() + ":" + frame.getLineNumber())
                        .collect(Collectors.joining(" ", "", " " + step)));
        try {
            if (!Files.readAllLines(file).contains(place)) {
                Files.writeString(file, place + "\n", StandardOpenOption.APPEND);
                Runtime.getRuntime().halt(137);
            }
        } catch (IOException e) {
            // There is no such file just now.
        }
    }
}
