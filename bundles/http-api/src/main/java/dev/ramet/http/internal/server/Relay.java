package dev.ramet.http.internal.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.Invocable;

/**
 * Passes one request to a guest's server, or to a cluster's node. The answer goes back unread, so nothing on the host parses what the guest says, and the
 * connection then ends, so that no later request can get an answer of the guest's.
 */
record Relay(Request request, InputStream body, OutputStream toServer, List<String> withheldHeaders) {
    private static final int BUFFER_BYTES = 32 << 10;

    void run(InputStream fromServer) throws IOException {
        EndPoint client = request.getConnectionMetaData().getConnection().getEndPoint();
        boolean upgrades = request.getHeaders().contains(HttpHeader.UPGRADE);
        Thread own = Thread.currentThread();
        Thread sender = Thread.ofVirtual().name("relayed request").start(() -> {
            try {
                sendHead(upgrades);
                if (!upgrades) {
                    sendBody();
                }
                readToEnd(client, upgrades ? toServer : OutputStream.nullOutputStream());
                own.interrupt();
            } catch (IOException | RametException e) {
                // A server may answer without reading all that it is sent.
            }
        });
        try {
            byte[] bytes = new byte[BUFFER_BYTES];
            for (int count = fromServer.read(bytes); count >= 0; count = fromServer.read(bytes)) {
                ByteBuffer piece = ByteBuffer.wrap(bytes, 0, count);
                await(sent -> client.write(sent, piece));
            }
        } finally {
            sender.interrupt();
            client.close();
        }
    }

    private void sendHead(boolean upgrades) throws IOException {
        List<String> dropped = Stream.concat(withheldHeaders.stream(), Stream.of("Connection", "Keep-Alive", "Expect"))
                .toList();
        String head = request.getHeaders().stream()
                .filter(field -> dropped.stream().noneMatch(field::is))
                .map(field -> field.getName() + ": " + field.getValue() + "\r\n")
                .collect(Collectors.joining(
                        "",
                        request.getMethod() + " " + request.getHttpURI().getPathQuery() + " HTTP/1.1\r\n",
                        "Connection: " + (upgrades ? "Upgrade" : "close") + "\r\n\r\n"));
        toServer.write(head.getBytes(ISO_8859_1));
        toServer.flush();
    }

    /** Jetty has taken a body in chunks apart. */
    private void sendBody() throws IOException {
        boolean inChunks = request.getHeaders().contains(HttpHeader.TRANSFER_ENCODING);
        byte[] bytes = new byte[BUFFER_BYTES];
        for (int count = body.read(bytes); count > 0; count = body.read(bytes)) {
            frame(inChunks, Integer.toHexString(count) + "\r\n");
            toServer.write(bytes, 0, count);
            frame(inChunks, "\r\n");
        }
        frame(inChunks, "0\r\n\r\n");
    }

    private void frame(boolean inChunks, String text) throws IOException {
        if (inChunks) {
            toServer.write(text.getBytes(ISO_8859_1));
        }
        toServer.flush();
    }

    /** Returns once the client has gone. */
    private static void readToEnd(EndPoint client, OutputStream target) throws IOException {
        client.setIdleTimeout(0);
        for (ByteBuffer bytes = BufferUtil.allocate(BUFFER_BYTES); client.fill(bytes) >= 0; BufferUtil.clear(bytes)) {
            if (bytes.hasRemaining()) {
                BufferUtil.writeTo(bytes, target);
                target.flush();
            } else {
                await(client::fillInterested);
            }
        }
    }

    /** An interrupt is how each relay ends, and Jetty's own {@code Blocker} would log it as a mistake. */
    private static void await(Consumer<Callback> start) throws IOException {
        Callback.Completable done = new Callback.Completable(Invocable.InvocationType.NON_BLOCKING);
        start.accept(done);
        try {
            done.get();
        } catch (ExecutionException e) {
            throw new IOException("the client has gone", e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }
}
