package dev.ramet.commands.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.client.Client;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.commands.internal.shell.GogoSession;
import dev.ramet.commands.internal.shell.ShellClient;
import dev.ramet.commands.internal.verb.ClientStream;
import dev.ramet.commands.internal.verb.Services;
import java.io.IOError;
import java.io.IOException;
import java.util.Set;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Attributes;
import org.jline.terminal.Size;
import org.jline.terminal.Terminal;
import org.jline.terminal.impl.LineDisciplineTerminal;

/** Line editing for a client whose terminal is in raw mode; the line discipline runs here. */
final class InteractiveShell implements Client.Listener {
    private final Services services;
    private final Client client;
    private final LineDisciplineTerminal terminal;
    private final ShellClient commands;
    private volatile boolean gone;

    InteractiveShell(Services services, Client client) throws IOException {
        this.services = services;
        this.client = client;
        // JLine's own descriptions cover few terminals, and all of today's understand this one.
        terminal = new LineDisciplineTerminal(
                "ramet", "xterm-256color", new ClientStream(client, Output.Stream.STDOUT), UTF_8);
        commands = new ShellClient(client.directory(), client, raw -> {
            Attributes attributes = terminal.getAttributes();
            attributes.setOutputFlag(Attributes.OutputFlag.OPOST, !raw);
            terminal.setAttributes(attributes);
        });
    }

    void run() throws IOException {
        resized(client.terminalSize());
        try (terminal;
                GogoSession session = new GogoSession(services, commands, terminal.output(), terminal.output())) {
            terminal.handle(Terminal.Signal.INT, _ -> session.cancel());
            LineReader reader = LineReaderBuilder.builder()
                    .terminal(terminal)
                    .completer(new ShellCompleter(session, services))
                    .variable(LineReader.HISTORY_FILE, services.home().state().resolve("shell-history"))
                    .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                    .build();
            client.listen(Set.of(Client.Mode.INPUT, Client.Mode.RAW), this);
            terminal.writer()
                    .println(
                            "Tab completes. \"help\" lists Ramet's commands, \"felix:help\" all of them, and \"exit\" leaves.");
            for (String line = read(reader); !line.strip().equals("exit"); line = read(reader)) {
                session.execute(line);
            }
        } catch (IllegalStateException e) {
            // JLine throws this at any use of a closed terminal, even as it tidies up after the last line.
            if (!gone) {
                throw e;
            }
        }
    }

    private String read(LineReader reader) {
        try {
            return Thread.currentThread().isInterrupted() || gone ? "exit" : reader.readLine("ramet> ");
        } catch (UserInterruptException e) {
            return "";
        } catch (EndOfFileException | IOError e) {
            return "exit";
        }
    }

    @Override
    public void input(long offset, byte[] bytes) {
        try {
            if (!commands.offerInput(bytes)) {
                terminal.processInputBytes(bytes);
            }
        } catch (IOException e) {
            inputEnded();
        }
    }

    @Override
    public void inputEnded() {
        gone = true;
        try {
            terminal.close();
        } catch (IOException e) {
            throw RametException.cannot("close the terminal", e);
        }
    }

    @Override
    public void resized(TerminalSize size) {
        terminal.setSize(size.columns() == 0 ? new Size(80, 24) : new Size(size.columns(), size.rows()));
        terminal.raise(Terminal.Signal.WINCH);
        commands.offerSize(size);
    }

    /** The shell does not ask for signals, so they end its client instead. */
    @Override
    public void signalled(int signal) {}
}
