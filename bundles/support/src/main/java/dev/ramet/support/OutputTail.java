package dev.ramet.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.OutputReader;
import java.util.Optional;

/** The end of what a command has printed, for a message about its failure. */
public final class OutputTail {
    private static final int SHOWN_CHARACTERS = 1024;

    private OutputTail() {}

    /** Lines to add to the message; empty if it printed nothing. */
    public static String of(OutputReader log) {
        StringBuilder text = new StringBuilder();
        for (Optional<Output> output = log.next(); output.isPresent(); output = log.next()) {
            text.append(UTF_8.decode(output.get().bytes())).delete(0, Math.max(0, text.length() - SHOWN_CHARACTERS));
        }
        String shown = RawText.tame(text.toString()).strip();
        return shown.isEmpty()
                ? ""
                : "\nThe end of its output:\n" + shown.indent(2).stripTrailing();
    }
}
