package dev.ramet.egress.proxy.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.websocket.api.Callback;
import org.eclipse.jetty.websocket.api.Session;
import org.eclipse.jetty.websocket.api.StatusCode;
import org.jspecify.annotations.Nullable;

/** One side of a relayed WebSocket. It reads a message only once the other side has taken the last. Jetty needs it public. */
@SuppressWarnings("FutureReturnValueIgnored")
public final class WebSocketEnd implements Session.Listener {
    private final CompletableFuture<Session> opened;
    private final CompletableFuture<Session> other;
    private final Mask mask;

    WebSocketEnd(CompletableFuture<Session> opened, CompletableFuture<Session> other, Mask mask) {
        this.opened = opened;
        this.other = other;
        this.mask = mask;
    }

    @Override
    public void onWebSocketOpen(Session session) {
        opened.complete(session);
        other.whenComplete((_, failure) -> {
            if (failure == null) {
                session.demand();
            } else {
                session.disconnect();
            }
        });
    }

    @Override
    public void onWebSocketText(String text) {
        other.join().sendText(new String(masked(text.getBytes(UTF_8)), UTF_8), thenReadOn());
    }

    @Override
    public void onWebSocketBinary(ByteBuffer payload, Callback read) {
        byte[] bytes = BufferUtil.toArray(payload);
        read.succeed();
        other.join().sendBinary(ByteBuffer.wrap(masked(bytes)), thenReadOn());
    }

    @Override
    public void onWebSocketClose(int status, @Nullable String reason, Callback closed) {
        closed.succeed();
        other.thenAccept(session -> {
            if (status == StatusCode.NO_CLOSE) {
                session.disconnect();
            } else {
                session.close(status, reason == null ? null : mask.apply(reason), Callback.NOOP);
            }
        });
    }

    @Override
    public void onWebSocketError(Throwable cause) {
        // A close follows.
    }

    private byte[] masked(byte[] message) {
        return mask.apply(new String(message, ISO_8859_1)).getBytes(ISO_8859_1);
    }

    private Callback thenReadOn() {
        Session own = opened.join();
        return Callback.from(own::demand, _ -> own.disconnect());
    }
}
