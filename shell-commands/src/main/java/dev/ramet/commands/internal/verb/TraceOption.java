package dev.ramet.commands.internal.verb;

import dev.ramet.api.Trace;
import dev.ramet.api.client.Client;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --trace}. A command only has to mix it in. */
public final class TraceOption {
    @Option(names = "--trace", description = "Print where the time went, on standard error.")
    public boolean wanted;

    /** The table is printed after a failure too. */
    public static @Nullable Object trace(Client client, Supplier<@Nullable Object> command) {
        Trace trace = new Trace(client.beganNanos());
        try {
            return trace.follow(() -> {
                Trace.mark("start the client, read the command line");
                try {
                    return command.get();
                } finally {
                    Trace.mark("finish");
                }
            });
        } finally {
            if (!Thread.currentThread().isInterrupted()) {
                client.notify(table(trace.phases()));
            }
        }
    }

    private static String table(List<Trace.Phase> phases) {
        StringBuilder text = new StringBuilder();
        for (Trace.Phase phase : phases) {
            text.append(line(phase.took(), phase.name()));
            phase.parts().forEach(part -> text.append(line(part.took(), "  guest: " + part.name())));
        }
        return text.append(line(phases.stream().map(Trace.Phase::took).reduce(Duration.ZERO, Duration::plus), "total"))
                .toString();
    }

    private static String line(Duration took, String name) {
        return String.format(Locale.ROOT, "%9.1f ms  %s\n", took.toNanos() / 1e6, name);
    }
}
