package dev.ramet.api.client;

import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.TerminalSize;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.osgi.annotation.versioning.ProviderType;

/** The process at the other end of a command line. Writes block while it is slow, and throw once it is gone. */
@ProviderType
public interface Client {
    Path directory();

    Map<String, String> environment();

    /** Its process id. */
    long pid();

    /** When it began this command line, as {@link System#nanoTime} would have read. */
    long beganNanos();

    /** Whether its standard input (0), output (1) or error (2) is a terminal. */
    boolean isTerminal(int descriptor);

    TerminalSize terminalSize();

    /** Writes data, which {@link #delivered} counts. */
    void write(Output output);

    /** Writes Ramet's own words to standard error. */
    void notify(String text);

    /** What it had received of a stream, from earlier daemons, when it sent this command line. */
    long delivered(Output.Stream stream);

    /** Passes its input and events to the listener, in place of any earlier one. */
    void listen(Set<Mode> modes, Listener listener);

    /** The command line that it should send if the connection breaks. */
    void resumeWith(List<String> arguments);

    /** Tells it the exit status ahead of clean-up, so that a break during the clean-up does not lose it. */
    void reportStatus(int status);

    /** Whether an interrupt means that this side is going away, and not the client. */
    boolean isLeaving();

    /** What the client does while it is listened to. */
    enum Mode {
        /** Reads its standard input. */
        INPUT,
        /** Puts its terminal in raw mode. */
        RAW,
        /** Passes signals on, rather than dying of them. */
        SIGNALS
    }

    /** Input arrives in order on one thread, and the other events on another. All may block. */
    interface Listener {
        void input(long offset, byte[] bytes);

        void inputEnded();

        void resized(TerminalSize size);

        void signalled(int signal);
    }
}
