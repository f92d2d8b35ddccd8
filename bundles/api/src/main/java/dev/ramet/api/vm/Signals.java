package dev.ramet.api.vm;

import dev.ramet.api.RametException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Linux signal names. */
public final class Signals {
    public static final int KILL = 9;
    public static final int TERM = 15;

    private static final List<String> NAMES =
            List.of(("HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM"
                            + " STKFLT CHLD CONT STOP TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS")
                    .split(" "));
    private static final Pattern NUMBERED = Pattern.compile("(RTMIN|RTMAX)([+-][0-9]{1,2})?|([0-9]{1,2})");
    private static final int RTMIN = 34;
    private static final int RTMAX = 64;

    private Signals() {}

    /** As in {@code SIGTERM}; one with no name of its own is given as its number. */
    public static String name(int signal) {
        return signal >= 1 && signal <= NAMES.size() ? "SIG" + NAMES.get(signal - 1) : Integer.toString(signal);
    }

    /** The number of a signal given as {@code 15}, {@code TERM}, {@code sigterm} or {@code SIGRTMIN+3}. */
    public static int parse(String text) {
        String name = text.toUpperCase(Locale.ROOT).replaceFirst("^SIG", "");
        int number = NAMES.indexOf(name) + 1;
        Matcher numbered = NUMBERED.matcher(name);
        if (numbered.matches()) {
            number = numbered.group(3) != null
                    ? Integer.parseInt(numbered.group(3))
                    : (numbered.group(1).equals("RTMIN") ? RTMIN : RTMAX)
                            + (numbered.group(2) == null ? 0 : Integer.parseInt(numbered.group(2)));
        }
        if (number < 1 || number > RTMAX) {
            throw RametException.invalid(
                    "\"" + text + "\" is not a signal; give a name such as TERM, or a number up to 64");
        }
        return number;
    }
}
