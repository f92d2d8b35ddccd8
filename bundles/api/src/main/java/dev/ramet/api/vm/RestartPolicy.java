package dev.ramet.api.vm;

import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.RametException;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Whether a VM is started again when its workload ends by itself. One that a user has stopped never is.
 *
 * @param maxRestarts for {@link Kind#ON_FAILURE}; zero for no limit
 */
public record RestartPolicy(Kind kind, int maxRestarts) {
    public static final RestartPolicy NEVER = new RestartPolicy(Kind.NO, 0);

    private static final Pattern SYNTAX =
            Pattern.compile("no|never|always|unless-stopped|on-failure(?::([0-9]{1,9}))?");

    /** Docker tells the second and third apart only when its daemon restarts, which VMs do not notice. */
    public enum Kind {
        NO,
        ALWAYS,
        UNLESS_STOPPED,
        ON_FAILURE;

        public String word() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    public RestartPolicy {
        Objects.requireNonNull(kind);
        if (maxRestarts < 0 || (maxRestarts > 0 && kind != Kind.ON_FAILURE)) {
            throw RametException.invalid("only the restart policy on-failure takes a count, of zero or more");
        }
    }

    public static RestartPolicy parse(String text) {
        Matcher parts = SYNTAX.matcher(text.toLowerCase(Locale.ROOT));
        if (!parts.matches()) {
            throw RametException.invalid(
                    "\"" + text + "\" is not a restart policy: no, always, unless-stopped or on-failure[:COUNT]");
        }
        return new RestartPolicy(
                Stream.of(Kind.values())
                        .filter(kind -> parts.group().startsWith(kind.word()))
                        .findFirst()
                        .orElse(Kind.NO),
                Integer.parseInt(requireNonNullElse(parts.group(1), "0")));
    }

    /** The exit code is null if the VM ended without one. */
    public boolean restartsAfter(@Nullable Integer exitCode, int restartsSoFar) {
        return switch (kind) {
            case NO -> false;
            case ALWAYS, UNLESS_STOPPED -> true;
            case ON_FAILURE -> !Objects.equals(exitCode, 0) && (maxRestarts == 0 || restartsSoFar < maxRestarts);
        };
    }

    @Override
    public String toString() {
        return kind.word() + (maxRestarts > 0 ? ":" + maxRestarts : "");
    }
}
