package dev.ramet.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Ramet's HTTP API on the owner's socket, which the JDK's client cannot reach. It speaks HTTP/1.0, so an answer is simply
 * all that comes before the connection ends. An interrupt closes the connection, and the daemon then gives the work up.
 */
final class Api {
    private static final Pattern HEAD = Pattern.compile("(?s)HTTP/1\\.. (\\d{3}).*?\r\n\r\n");
    /** Together they outlast a restart of the daemon. */
    private static final int[] RETRY_DELAYS_MS = {0, 100, 300, 600, 1000, 2000, 3000, 3000};

    private final Supplier<String> findSocket;
    private volatile @Nullable String socket;

    /** @param last the field that the last line of a stream has, or null to ask for a single value */
    private record Request(
            String method,
            String path,
            @Nullable Map<String, ?> body,
            @Nullable String last) {}

    /** The socket is asked for on first use, and again whenever it does not answer. */
    Api(Supplier<String> findSocket) {
        this.findSocket = findSocket;
    }

    Json get(String path) {
        return last(send(new Request("GET", path, null, null), true));
    }

    /** For a request that changes nothing. */
    Json ask(String path, @Nullable Map<String, ?> body) {
        return last(send(new Request("POST", path, body, null), true));
    }

    /** For one that must not be carried out twice. */
    void post(String path, Map<String, ?> body) {
        send(new Request("POST", path, body, null), false);
    }

    /** The same, for the lines of a stream that ends with that field. */
    List<Json> stream(String path, Map<String, ?> body, String last) {
        return send(new Request("POST", path, body, last), false);
    }

    /** All attempts have one idempotency key, so they make one thing. */
    Json create(String path, Map<String, ?> body) {
        return last(send(new Request("POST", path, body, "result"), true)).get("result");
    }

    /** Succeeds too if it is gone already. */
    void delete(String path) {
        try {
            send(new Request("DELETE", path, null, null), true);
        } catch (RametFailure e) {
            if (!e.kind().equals("not-found")) {
                throw e;
            }
        }
    }

    private List<Json> send(Request request, boolean isRepeatable) {
        byte[] message = encode(request);
        for (int attempt = 0; ; attempt++) {
            String path = socket;
            if (path == null) {
                path = findSocket.get();
                socket = path;
            }
            boolean isSent = false;
            try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(path))) {
                isSent = true;
                Channels.newOutputStream(channel).write(message);
                return decode(
                        request, new String(Channels.newInputStream(channel).readAllBytes(), UTF_8));
            } catch (IOException e) {
                socket = null;
                if (Thread.currentThread().isInterrupted()) {
                    throw new RametFailure("interrupted", e);
                } else if (attempt == RETRY_DELAYS_MS.length || (isSent && !isRepeatable)) {
                    throw new RametFailure("no answer from Ramet at " + path + ": " + e.getMessage(), e);
                }
            }
            try {
                Thread.sleep(RETRY_DELAYS_MS[attempt]);
            } catch (InterruptedException e) {
                throw RametFailure.interrupted(e);
            }
        }
    }

    private static byte[] encode(Request request) {
        // The JSON is ASCII, so its length is in bytes.
        String body = request.body() == null ? "" : Json.write(request.body());
        return String.join(
                        "\r\n",
                        request.method() + " /v1" + request.path() + " HTTP/1.0",
                        "Host: localhost",
                        "Accept: " + (request.last() == null ? "application/json" : "application/x-ndjson"),
                        "Idempotency-Key: " + UUID.randomUUID(),
                        "Content-Type: application/json",
                        "Content-Length: " + body.length(),
                        "",
                        body)
                .getBytes(UTF_8);
    }

    private static List<Json> decode(Request request, String answer) throws IOException {
        Matcher head = HEAD.matcher(answer);
        if (!head.lookingAt()) {
            throw new EOFException("the connection ended");
        }
        List<Json> values;
        try {
            values = Json.parse(answer.substring(head.end()));
        } catch (IllegalArgumentException e) {
            throw new IOException("the answer broke off", e);
        }
        Json error = last(values).get("error");
        if (error.get("kind").isPresent()) {
            throw RametFailure.answered(
                    error.get("kind").text(), error.get("message").text());
        }
        int status = Integer.parseInt(head.group(1));
        Json result = request.last() == null ? last(values) : last(values).get(request.last());
        if (status != 204 && (status >= 300 || !result.isPresent())) {
            throw new EOFException("the answer, of status " + status + ", has no result");
        }
        return values;
    }

    private static Json last(List<Json> values) {
        return values.isEmpty() ? new Json(null) : values.get(values.size() - 1);
    }
}
