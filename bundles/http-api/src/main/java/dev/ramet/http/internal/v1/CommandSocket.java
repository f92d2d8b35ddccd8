package dev.ramet.http.internal.v1;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.support.Changes;
import dev.ramet.support.Json;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.eclipse.jetty.websocket.api.Callback;
import org.eclipse.jetty.websocket.api.Session;
import org.eclipse.jetty.websocket.api.StatusCode;
import org.jspecify.annotations.Nullable;

/**
 * A command on a WebSocket, as {@code openapi.yaml} describes it. Neither side sends more than a window ahead of the other's
 * receipts, so a flood waits in the guest, and a signal never waits behind input.
 */
public final class CommandSocket implements Session.Listener {
    private static final int WINDOW_BYTES = 256 << 10;
    private static final int MAX_SIDE = 10_000;
    private static final int MAX_SIGNAL = 64;
    private static final byte[] END_OF_INPUT = {};

    private record Control(
            @Nullable Integer taken,
            @Nullable TerminalSize size,
            @Nullable Integer signal,
            boolean closeInput) {}

    private final Call call;
    private final Thread server = Thread.currentThread();
    private final Changes changes = new Changes(this);
    private final Deque<byte[]> typed = new ArrayDeque<>();
    private @Nullable Session session;
    private @Nullable RametException complaint;
    private long unconfirmedOutput;
    private long waitingInput;
    private boolean inputClosed;
    private volatile @Nullable Attachment command;

    CommandSocket(Call call) {
        this.call = call;
    }

    /** On the request's thread, until the command or the socket has ended. */
    void serve(Supplier<Attachment> starter) {
        String last;
        try (Undo afterwards = new Undo()) {
            Session open = awaitSession();
            Attachment started = starter.get();
            afterwards.add(started);
            command = started;
            afterwards.add(Thread.ofVirtual().name("command's input").start(() -> type(started, open))::interrupt);
            // Only now, so that each message finds the command.
            open.demand();
            for (Optional<Output> piece = started.next(); piece.isPresent(); piece = started.next()) {
                send(piece.get(), open);
            }
            last = Json.MAPPER
                    .valueToTree(Map.of("exit_code", started.exitStatus()))
                    .toString();
        } catch (RametException e) {
            last = new String(call.exchange().explain(causeOf(e)).toJson(), UTF_8);
        }
        end(last);
    }

    @Override
    public synchronized void onWebSocketOpen(Session opened) {
        opened.setMaxBinaryMessageSize(WINDOW_BYTES);
        session = opened;
        changes.announce();
    }

    @Override
    public synchronized void onWebSocketBinary(ByteBuffer payload, Callback callback) {
        byte[] bytes = new byte[payload.remaining()];
        payload.get(bytes);
        callback.succeed();
        waitingInput += bytes.length;
        if (waitingInput > 2 * WINDOW_BYTES) {
            complain(RametException.invalid("that is more input than the window allows"));
            return;
        }
        if (bytes.length > 0 && !inputClosed) {
            typed.add(bytes);
            changes.announce();
        }
        requireNonNull(session).demand();
    }

    @Override
    public void onWebSocketText(String message) {
        try {
            obey(Bodies.read(message.getBytes(UTF_8), Control.class));
            awaitSession().demand();
        } catch (RametException e) {
            complain(e);
        }
    }

    @Override
    public void onWebSocketClose(int status, String reason, Callback callback) {
        server.interrupt();
        callback.succeed();
    }

    @Override
    public void onWebSocketError(Throwable cause) {
        server.interrupt();
    }

    private void obey(Control control) {
        synchronized (this) {
            unconfirmedOutput =
                    Math.max(0, unconfirmedOutput - Bodies.within("taken", control.taken(), 0, Integer.MAX_VALUE, 0));
            if (control.closeInput() && !inputClosed) {
                inputClosed = true;
                typed.add(END_OF_INPUT);
            }
            changes.announce();
        }
        TerminalSize size = control.size();
        if (size != null) {
            Bodies.within("rows", size.rows(), 1, MAX_SIDE);
            Bodies.within("columns", size.columns(), 1, MAX_SIDE);
            requireNonNull(command).resize(size);
        }
        if (control.signal() != null) {
            requireToken();
            requireNonNull(command).signal(Bodies.within("signal", control.signal(), 1, MAX_SIGNAL, 0));
        }
    }

    private void send(Output piece, Session open) {
        ByteBuffer bytes = piece.bytes();
        synchronized (this) {
            changes.await(() -> unconfirmedOutput < WINDOW_BYTES);
            unconfirmedOutput += bytes.remaining();
        }
        requireToken();
        ByteBuffer message = ByteBuffer.allocate(1 + bytes.remaining())
                .put((byte) (piece.stream() == Output.Stream.STDOUT ? 1 : 2))
                .put(bytes)
                .flip();
        await(sent -> open.sendBinary(message, sent));
    }

    private void type(Attachment started, Session open) {
        try {
            long offset = 0;
            for (byte[] bytes = takeTyped(); bytes.length > 0; bytes = takeTyped()) {
                requireToken();
                started.write(offset, bytes);
                offset += bytes.length;
                synchronized (this) {
                    waitingInput -= bytes.length;
                }
                String receipt =
                        Json.MAPPER.valueToTree(Map.of("taken", bytes.length)).toString();
                await(sent -> open.sendText(receipt, sent));
            }
            started.closeInput();
        } catch (RametException e) {
            // The command, the socket or the token has ended.
        }
    }

    private static void await(Consumer<Callback.Completable> sending) {
        try {
            Callback.Completable.with(sending).get();
        } catch (ExecutionException e) {
            throw new RametException("the client has gone", e);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    private void requireToken() {
        if (!call.tenant().isValid()) {
            throw RametException.forbidden("the token has ended");
        }
    }

    private synchronized Session awaitSession() {
        changes.await(() -> session != null, Timeouts.seconds(10));
        return Optional.ofNullable(session).orElseThrow(() -> new RametException("the WebSocket did not open"));
    }

    private synchronized byte[] takeTyped() {
        changes.await(() -> !typed.isEmpty());
        return typed.remove();
    }

    private synchronized void complain(RametException cause) {
        complaint = cause;
        server.interrupt();
    }

    private synchronized RametException causeOf(RametException noticed) {
        return requireNonNullElse(complaint, noticed);
    }

    private synchronized void end(String lastMessage) {
        if (session != null) {
            session.sendText(lastMessage, Callback.NOOP);
            // A client that never reads must not keep the connection. Set before the message, it would end a quiet one.
            session.setIdleTimeout(Timeouts.seconds(10));
            session.close(StatusCode.NORMAL, "", Callback.NOOP);
        }
    }
}
