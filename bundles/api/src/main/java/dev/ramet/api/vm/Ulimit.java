package dev.ramet.api.vm;

import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.RametException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A resource limit of the container's processes.
 *
 * @param name as in {@code nofile}
 * @param soft like {@code hard}, -1 for none
 */
public record Ulimit(String name, long soft, long hard) {
    /** In the order of their numbers. */
    private static final List<String> NAMES = List.of("""
            cpu fsize data stack core rss nproc nofile memlock as locks sigpending msgqueue nice rtprio rttime""".split(" "));

    private static final Pattern SYNTAX = Pattern.compile("(\\w+)=(-1|[0-9]{1,18})(?::(-1|[0-9]{1,18}))?");

    public Ulimit {
        name = name.toLowerCase(Locale.ROOT).replaceFirst("^rlimit_", "");
        if (!NAMES.contains(name)) {
            throw RametException.invalid("\"" + name + "\" is not a ulimit; there are " + String.join(", ", NAMES));
        }
        if (soft < -1 || hard < -1 || Long.compareUnsigned(soft, hard) > 0) {
            throw RametException.invalid("the soft limit of " + name + " must be from 0 to its hard limit");
        }
    }

    /** Reads {@code NAME=SOFT[:HARD]}. */
    public static Ulimit parse(String text) {
        Matcher parts = SYNTAX.matcher(text.replace("unlimited", "-1"));
        if (!parts.matches()) {
            throw RametException.invalid("\"" + text + "\" is not NAME=SOFT[:HARD], such as nofile=1024:4096");
        }
        return new Ulimit(
                parts.group(1),
                Long.parseLong(parts.group(2)),
                Long.parseLong(requireNonNullElse(parts.group(3), parts.group(2))));
    }

    /** The number by which Linux knows this resource. */
    public int number() {
        return NAMES.indexOf(name);
    }
}
