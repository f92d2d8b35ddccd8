package dev.ramet.commands.internal.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.client.Client;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.TerminalSize;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The client that commands see inside Gogo: they write to Gogo's streams, and borrow the shell's input while they run. */
public final class ShellClient implements Client {
    private record Borrower(Set<Mode> modes, Listener listener, AtomicLong offset) {}

    private final Path directory;
    private final @Nullable Client outer;
    private final Consumer<Boolean> rawOutput;
    private volatile @Nullable Borrower borrower;

    /** {@code rawOutput} is told when a guest's terminal, which makes its own line ends, takes over and hands back. */
    public ShellClient(Path directory, @Nullable Client outer, Consumer<Boolean> rawOutput) {
        this.directory = directory;
        this.outer = outer;
        this.rawOutput = rawOutput;
    }

    /** For a Gogo session that some other bundle opened. */
    public static ShellClient detached(Path directory) {
        return new ShellClient(directory, null, _ -> {});
    }

    /** Returns whether a command took the keys. */
    public boolean offerInput(byte[] bytes) {
        Borrower current = borrower;
        if (current == null || !current.modes().contains(Mode.RAW)) {
            return false;
        }
        current.listener().input(current.offset().getAndAdd(bytes.length), bytes);
        return true;
    }

    public void offerSize(TerminalSize size) {
        Optional.ofNullable(borrower).ifPresent(current -> current.listener().resized(size));
    }

    public void stopListening() {
        borrower = null;
        rawOutput.accept(false);
    }

    @Override
    public Path directory() {
        return directory;
    }

    @Override
    public Map<String, String> environment() {
        return outer == null ? System.getenv() : outer.environment();
    }

    /** A shell's commands run in the daemon. */
    @Override
    public long pid() {
        return ProcessHandle.current().pid();
    }

    @Override
    public long beganNanos() {
        return System.nanoTime();
    }

    @Override
    public boolean isTerminal(int descriptor) {
        return outer != null && outer.isTerminal(descriptor);
    }

    @Override
    public TerminalSize terminalSize() {
        return outer == null ? new TerminalSize(0, 0) : outer.terminalSize();
    }

    @Override
    public void write(Output output) {
        // Gogo points these at the pipe or session of the calling thread.
        PrintStream stream = output.stream() == Output.Stream.STDOUT ? System.out : System.err;
        byte[] bytes = new byte[output.bytes().remaining()];
        output.bytes().get(bytes);
        stream.write(bytes, 0, bytes.length);
        if (stream.checkError()) {
            throw new RametException("the output was closed");
        }
    }

    @Override
    public void notify(String text) {
        write(new Output(Output.Stream.STDERR, UTF_8.encode(text)));
    }

    @Override
    public long delivered(Output.Stream stream) {
        return 0;
    }

    /** Without a terminal of its own, a command's input is Gogo's: a pipe, or nothing. */
    @Override
    public void listen(Set<Mode> modes, Listener listener) {
        boolean keyboard = modes.contains(Mode.RAW) && isTerminal(0);
        borrower = new Borrower(keyboard ? modes : Set.of(), listener, new AtomicLong());
        rawOutput.accept(keyboard);
        if (modes.contains(Mode.INPUT) && !keyboard) {
            Thread.ofVirtual().name("shell input").start(() -> pump(listener));
        }
    }

    private static void pump(Listener listener) {
        byte[] buffer = new byte[64 * 1024];
        try {
            long offset = 0;
            for (int count = System.in.read(buffer); count >= 0; count = System.in.read(buffer)) {
                listener.input(offset, Arrays.copyOf(buffer, count));
                offset += count;
            }
        } catch (IOException e) {
            // The pipe's writer has gone, which ends the input too.
        }
        listener.inputEnded();
    }

    /** A shell ends with its daemon, so there is nothing to resume. */
    @Override
    public void resumeWith(List<String> arguments) {}

    @Override
    public void reportStatus(int status) {}

    @Override
    public boolean isLeaving() {
        return false;
    }
}
