package dev.ramet.simulation.internal.exact;

import dev.ramet.simulation.internal.report.Assertion;
import dev.ramet.simulation.internal.report.LogEntry;
import java.util.regex.Pattern;

/** Something by which to tell that a run has come where no other has. */
sealed interface Sign {
    record Asserted(Assertion assertion) implements Sign {}

    record Edge(String service, long number) implements Sign {}

    /** Lines that differ only in their numbers and ids are of one kind. */
    record LogLine(String service, String kind) implements Sign {
        private static final Pattern VARYING = Pattern.compile("\\b(?=[a-zA-Z_]*+[0-9])\\w++|\\b[a-f]{4,}+(?=-)");
        private static final int COMPARED_CHARACTERS = 120;

        LogLine(LogEntry line) {
            this(
                    line.service(),
                    VARYING.matcher(line.text()
                                    .substring(0, Math.min(line.text().length(), COMPARED_CHARACTERS)))
                            .replaceAll("#"));
        }
    }
}
