package dev.ramet.commands.internal.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.vm.StartFailure;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Services;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Converter;

/** A Gogo session in which Ramet's commands come first. */
public final class GogoSession implements AutoCloseable {
    /** The session variable that holds the {@link ShellClient}. */
    public static final String CLIENT = ".ramet.client";

    private final CommandSession session;
    private final PrintStream out;
    private final PrintStream err;

    public GogoSession(Services services, ShellClient client, OutputStream out, OutputStream err) {
        this.out = new PrintStream(out, true, UTF_8);
        this.err = new PrintStream(err, true, UTF_8);
        session = services.gogo().createSession(InputStream.nullInputStream(), this.out, this.err);
        session.currentDir(client.directory());
        session.put("SCOPE", "ramet:*");
        session.put(CLIENT, client);
        LifeCycleCommand.installIn(session, services.gogo());
    }

    /** Runs a line or a script, shows its value or its error, and returns the exit status. */
    public int execute(String script) {
        try {
            Object value = session.execute(script);
            String text = value == null
                    ? ""
                    : session.format(value, Converter.INSPECT).toString().stripTrailing();
            if (!text.isEmpty()) {
                out.println(text);
            }
            return 0;
        } catch (Exception e) {
            boolean cancelled = e instanceof InterruptedException || e instanceof CancellationException;
            err.println(
                    "ramet: " + (cancelled ? "cancelled" : Objects.requireNonNullElse(e.getMessage(), e.toString())));
            return e instanceof StartFailure failure ? failure.status() : Invocation.FAILED;
        }
    }

    public void cancel() {
        Optional.ofNullable(session.foregroundJob()).ifPresent(org.apache.felix.service.command.Job::interrupt);
    }

    /** Every command that Gogo knows, as {@code scope:name}. */
    public List<String> commands() {
        return session.get(".commands") instanceof Set<?> names
                ? names.stream().map(String::valueOf).toList()
                : List.of();
    }

    @Override
    public void close() {
        // Gogo hands out its own list, from which a job that is ending removes itself meanwhile.
        new ArrayList<>(session.jobs())
                .stream().filter(Objects::nonNull).forEach(org.apache.felix.service.command.Job::interrupt);
        session.close();
    }
}
