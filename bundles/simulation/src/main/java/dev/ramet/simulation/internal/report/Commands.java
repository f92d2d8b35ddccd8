package dev.ramet.simulation.internal.report;

import dev.ramet.support.Words;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** What a user can paste into a shell, in any directory. */
final class Commands {
    private static final Pattern PLAIN = Pattern.compile("[A-Za-z0-9_./+,:@=-]+");

    private Commands() {}

    static String replay(Path manifest) {
        return "ramet sim replay " + quoted(manifest);
    }

    static String shrink(Path manifest) {
        return "ramet sim shrink " + quoted(manifest);
    }

    static String debug(Path manifest, long atMs) {
        return "ramet sim debug " + quoted(manifest) + " --at " + atMs + "ms";
    }

    private static String quoted(Path file) {
        String path = file.toAbsolutePath().normalize().toString();
        return PLAIN.matcher(path).matches() ? path : Words.quote(path);
    }
}
