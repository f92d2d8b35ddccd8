package dev.ramet.support;

import dev.ramet.api.RametException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells a request that was overtaken by a bundle's update from one that has met a fault. */
public final class Swaps {
    private static final Pattern STALE = Pattern.compile("the bundle wiring for (\\S+) is no longer valid");

    private Swaps() {}

    /** A request may still hold an object of the old bundle, for which Felix then loads no more classes. */
    public static Optional<RametException> explain(Throwable failure) {
        if (!(failure instanceof LinkageError && failure.getCause() instanceof ClassNotFoundException missing)) {
            return Optional.empty();
        }
        return Optional.of(STALE.matcher(String.valueOf(missing.getMessage())))
                .filter(Matcher::find)
                .map(stale -> RametException.unavailable(
                        "the bundle " + stale.group(1) + " was replaced meanwhile; try again"));
    }
}
