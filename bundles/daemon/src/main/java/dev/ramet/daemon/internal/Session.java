package dev.ramet.daemon.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.api.client.Client;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.support.Changes;
import dev.ramet.support.RawText;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One client, for the length of one command line. */
final class Session implements Client {
    private static final Logger LOG = System.getLogger(Session.class.getName());

    private final Connection connection;
    private final Start start;
    private final BooleanSupplier leaving;
    private final Changes changes = new Changes(this);

    // The client sends no more input than its window, so these stay small however slow the listener is.
    private final Deque<Connection.Message> input = new ArrayDeque<>();
    private final Deque<Connection.Message> events = new ArrayDeque<>();

    private final List<Thread> deliverers = new CopyOnWriteArrayList<>();
    private volatile TerminalSize size;
    private volatile @Nullable Listener listener;

    Session(Connection connection, Start start, BooleanSupplier leaving) {
        this.connection = connection;
        this.start = start;
        this.leaving = leaving;
        size = start.size();
    }

    /** Takes the client's messages until it goes away. Never waits for the command, so that is noticed at once. */
    void receiveAll() {
        try {
            while (true) {
                Connection.Message message = connection.receive();
                synchronized (this) {
                    (message.type() == MessageType.INPUT || message.type() == MessageType.INPUT_END ? input : events)
                            .add(message);
                    changes.announce();
                }
            }
        } catch (IOException e) {
            deliverers.forEach(Thread::interrupt);
        }
    }

    @Override
    public Path directory() {
        return start.directory();
    }

    @Override
    public Map<String, String> environment() {
        return start.environment();
    }

    @Override
    public long pid() {
        return start.pid();
    }

    @Override
    public long beganNanos() {
        return start.beganNanos();
    }

    @Override
    public boolean isTerminal(int descriptor) {
        return (start.terminals() >> descriptor & 1) != 0;
    }

    @Override
    public TerminalSize terminalSize() {
        return size;
    }

    @Override
    public void write(Output output) {
        connection.sendStream(
                output.stream() == Output.Stream.STDOUT ? MessageType.STDOUT : MessageType.STDERR, output.bytes());
    }

    @Override
    public void notify(String text) {
        connection.sendStream(MessageType.NOTICE, ByteBuffer.wrap(RawText.encode(text)));
    }

    @Override
    public long delivered(Output.Stream stream) {
        return stream == Output.Stream.STDOUT ? start.stdoutBytes() : start.stderrBytes();
    }

    @Override
    public void listen(Set<Mode> modes, Listener replacement) {
        listener = replacement;
        if (deliverers.isEmpty()) {
            deliverers.add(Thread.ofVirtual().name("client input").start(() -> deliver(input)));
            deliverers.add(Thread.ofVirtual().name("client events").start(() -> deliver(events)));
        }
        int bits = (modes.contains(Mode.INPUT) ? 1 : 0)
                | (modes.contains(Mode.RAW) ? 2 : 0)
                | (modes.contains(Mode.SIGNALS) ? 4 : 0);
        connection.send(MessageType.MODE, Connection.number(bits));
    }

    @Override
    public void resumeWith(List<String> arguments) {
        connection.send(MessageType.RESUME_WITH, Start.encode(arguments));
    }

    @Override
    public void reportStatus(int status) {
        connection.send(MessageType.STATUS, Connection.number(status));
    }

    @Override
    public boolean isLeaving() {
        return leaving.getAsBoolean();
    }

    private void deliver(Deque<Connection.Message> queue) {
        while (!Thread.currentThread().isInterrupted() && !isLeaving()) {
            try {
                Connection.Message message;
                synchronized (this) {
                    changes.await(() -> !queue.isEmpty());
                    message = queue.remove();
                }
                deliver(message, requireNonNull(listener));
            } catch (RametException e) {
                LOG.log(Level.DEBUG, "the command has ended", e);
            }
        }
    }

    private void deliver(Connection.Message message, Listener target) {
        ByteBuffer body = message.body();
        switch (message.type()) {
            case INPUT -> {
                long offset = body.getLong();
                byte[] bytes = withQueuedInput(body);
                target.input(offset, bytes);
                // A command that was let go of returns early, without having taken the input.
                if (!isLeaving()) {
                    connection.send(MessageType.INPUT_ACK, Connection.number(offset + bytes.length));
                }
            }
            case INPUT_END -> target.inputEnded();
            case SIGNAL -> target.signalled(body.getInt());
            case RESIZE -> {
                size = new TerminalSize(body.getInt(), body.getInt());
                target.resized(size);
            }
            default -> LOG.log(Level.WARNING, "unexpected message " + message.type());
        }
    }

    /** Each delivery waits for the guest, so all that has arrived goes in one. */
    private synchronized byte[] withQueuedInput(ByteBuffer first) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(first.array(), first.arrayOffset() + first.position(), first.remaining());
        while (!input.isEmpty() && input.element().type() == MessageType.INPUT) {
            ByteBuffer more = input.remove().body();
            bytes.write(more.array(), more.arrayOffset() + Long.BYTES, more.limit() - Long.BYTES);
        }
        return bytes.toByteArray();
    }
}
