package dev.ramet.itests.rig;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs the tests' scripts so that every check in them can fail. */
public final class Bash {
    /** {@code not COMMAND...} succeeds if the command ran and failed. */
    public static final String NOT = """
            not() { local status=0; "$@" || status=$?; case $status in 0 | 126 | 127) echo "should have run and failed: $*" >&2; return 1 ;; esac; }
            """;

    /**
     * A command that starts with "!", also in a quoted script, up to the end of its list. Not the operator of find and test,
     * which an option follows.
     */
    private static final Pattern NEGATION =
            Pattern.compile("(?m)(?:(?:^|[;&|({]|\\b(?:then|do|else))[ \\t]*|['\"])!\\s+(?![-\\s])([^;\\n]*)");

    private static final Pattern IN_CONDITION = Pattern.compile("\\b(if|elif|while|until)\\s[^;\\n]*\\z");
    private static final Pattern TESTED = Pattern.compile("&&|\\|\\|");

    private Bash() {}

    /** The command line for a script that stops at its first failure, in a pipeline too. */
    public static List<String> command(String script) {
        return List.of("bash", "-eo", "pipefail", "-c", NOT + checked(script));
    }

    /** Refuses a negated command whose status nothing reads, since {@code bash -e} goes on whatever that is. */
    public static String checked(String script) {
        Matcher negation = NEGATION.matcher(script);
        for (int from = 0; negation.find(from); from = negation.start(1)) {
            String rest = negation.group(1);
            String opening = negation.group().substring(0, 1);
            boolean isWholeQuotedScript = "'\"".contains(opening) && rest.contains(opening);
            boolean isCondition =
                    IN_CONDITION.matcher(script.substring(0, negation.start(1))).find();
            if (!isWholeQuotedScript && !isCondition && !TESTED.matcher(rest).find()) {
                throw new IllegalArgumentException("bash -e ignores the status of \"! " + rest
                        + "\". Write \"not COMMAND\"; for a pipeline or in a guest, \"! COMMAND || exit 1\"");
            }
        }
        return script;
    }
}
