package dev.ramet.web.internal;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.ramet.api.RametException;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.support.Changes;
import dev.ramet.support.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.eclipse.jetty.websocket.api.Callback;
import org.eclipse.jetty.websocket.api.Session;
import org.eclipse.jetty.websocket.api.StatusCode;
import org.jspecify.annotations.Nullable;

/**
 * A terminal or a log on a WebSocket. Bytes go as binary messages. Text messages are receipts, {@code {"taken":BYTES}},
 * and the terminal's size. Neither side sends more than a window ahead of the other's receipts, so a flood waits in the guest.
 * Nothing passes in either direction once the token that opened it is dead.
 */
public final class OutputSocket implements Session.Listener.AutoDemanding {
    private static final int WINDOW_BYTES = 256 * 1024;
    private static final Duration TOKEN_POLL = Duration.ofMillis(250);
    private static final String TOKEN_DEAD = "the token has been deleted or replaced";

    private record Control(
            @Nullable Integer taken, @Nullable TerminalSize size) {}

    private record Ending(String ended) {}

    private final Supplier<OutputReader> source;
    private final BooleanSupplier tokenHolds;
    private final Changes changes = new Changes(this);
    private final Deque<byte[]> typed = new ArrayDeque<>();
    private final List<Thread> pumps = new CopyOnWriteArrayList<>();
    private long unconfirmedOutput;
    private long waitingInput;
    private @Nullable TerminalSize size;
    private volatile @Nullable Attachment command;

    OutputSocket(Supplier<OutputReader> source, BooleanSupplier tokenHolds) {
        this.tokenHolds = tokenHolds;
        this.source = source;
    }

    @Override
    public void onWebSocketOpen(Session session) {
        pumps.add(Thread.ofVirtual().name("console token").start(() -> watchToken(session)));
        pumps.add(Thread.ofVirtual().name("console output").start(() -> serve(session)));
    }

    @Override
    public synchronized void onWebSocketBinary(ByteBuffer payload, Callback callback) {
        waitingInput += payload.remaining();
        if (waitingInput > 2 * WINDOW_BYTES) {
            callback.fail(new IOException("more input than the window allows"));
            return;
        }
        byte[] bytes = new byte[payload.remaining()];
        payload.get(bytes);
        typed.add(bytes);
        changes.announce();
        callback.succeed();
    }

    @Override
    public void onWebSocketText(String message) {
        try {
            Control control = Json.MAPPER.readValue(message, Control.class);
            synchronized (this) {
                unconfirmedOutput = Math.max(0, unconfirmedOutput - Objects.requireNonNullElse(control.taken(), 0));
                size = control.size() == null ? size : control.size();
                changes.announce();
            }
            if (control.size() != null && tokenHolds.getAsBoolean()) {
                passSizeOn();
            }
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void onWebSocketClose(int status, String reason, Callback callback) {
        pumps.forEach(Thread::interrupt);
        callback.succeed();
    }

    @Override
    public void onWebSocketError(Throwable cause) {
        pumps.forEach(Thread::interrupt);
    }

    private void serve(Session session) {
        String ending = "";
        try (OutputReader output = source.get()) {
            if (output instanceof Attachment shell) {
                command = shell;
                passSizeOn();
                pumps.add(Thread.ofVirtual().name("console input").start(() -> type(shell, session)));
            }
            for (Optional<Output> piece = output.next(); piece.isPresent(); piece = output.next()) {
                send(piece.get().bytes(), session);
            }
            ending = output instanceof Attachment shell ? "exited with status " + shell.exitStatus() : "";
        } catch (RametException e) {
            ending = String.valueOf(e.getMessage());
        } finally {
            end(session, ending);
        }
    }

    private void watchToken(Session session) {
        try {
            while (tokenHolds.getAsBoolean()) {
                Thread.sleep(TOKEN_POLL);
            }
            end(session, TOKEN_DEAD);
        } catch (InterruptedException e) {
            // The socket has closed.
        }
    }

    private void requireToken() {
        if (!tokenHolds.getAsBoolean()) {
            throw new RametException(TOKEN_DEAD);
        }
    }

    private void end(Session session, String why) {
        session.sendText(Json.MAPPER.valueToTree(new Ending(why)).toString(), Callback.NOOP);
        session.close(StatusCode.NORMAL, "", Callback.NOOP);
        pumps.forEach(Thread::interrupt);
    }

    private void send(ByteBuffer bytes, Session session) {
        synchronized (this) {
            changes.await(() -> unconfirmedOutput < WINDOW_BYTES);
            unconfirmedOutput += bytes.remaining();
        }
        requireToken();
        try {
            Callback.Completable.with(sent -> session.sendBinary(bytes, sent)).get();
        } catch (ExecutionException e) {
            throw new RametException("the page has gone", e);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    private void type(Attachment shell, Session session) {
        try {
            for (long offset = 0; session.isOpen(); ) {
                byte[] bytes = takeTyped();
                requireToken();
                shell.write(offset, bytes);
                offset += bytes.length;
                synchronized (this) {
                    waitingInput -= bytes.length;
                }
                session.sendText(
                        Json.MAPPER.valueToTree(new Control(bytes.length, null)).toString(), Callback.NOOP);
            }
        } catch (RametException e) {
            // The shell, the page or the token has ended.
        }
    }

    private synchronized byte[] takeTyped() {
        changes.await(() -> !typed.isEmpty());
        return typed.remove();
    }

    private synchronized void passSizeOn() {
        Attachment shell = command;
        if (shell != null && size != null) {
            shell.resize(size);
        }
    }
}
