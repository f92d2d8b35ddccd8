package dev.ramet.e2b.internal.envd;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import dev.ramet.e2b.internal.wire.Wire;
import dev.ramet.support.Deadline;
import dev.ramet.support.http.Exchange;
import dev.ramet.support.http.HttpError;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One call of the Connect protocol in JSON. A unary call has plain bodies. In a streaming one each message has a flag byte and a
 * length before it, and the last message of the answer says how the call ended.
 */
final class ConnectCall {
    private static final String STREAMING = "application/connect+json";
    private static final int MAX_MESSAGE_BYTES = 8 << 20;
    private static final int END_OF_STREAM = 2;

    /** A client that has gone is noticed only by a write, and holds a thread until then. */
    private static final Duration PING_INTERVAL = Duration.ofSeconds(5);

    private final Exchange exchange;
    private final boolean isStreaming;
    private final InputStream input;
    private @Nullable OutputStream output;

    ConnectCall(Exchange exchange) {
        this.exchange = exchange;
        isStreaming = exchange.header("Content-Type").orElse("").startsWith(STREAMING);
        input = exchange.body(isStreaming ? Long.MAX_VALUE : MAX_MESSAGE_BYTES);
    }

    /** Refuses what is not of that kind of call, or not plain JSON. */
    void require(boolean streaming) {
        String type = streaming ? STREAMING : Wire.JSON;
        if (!exchange.header("Content-Type").orElse("").startsWith(type)) {
            throw Wire.unsupported("any content type but " + type + " for this call");
        }
    }

    /** How long the client lets the call take. */
    Optional<Duration> timeout() {
        Optional<String> millis = exchange.header("Connect-Timeout-Ms");
        if (millis.isPresent() && !millis.get().matches("[0-9]{1,12}")) {
            throw RametException.invalid("Connect-Timeout-Ms is not a number of up to 12 digits");
        }
        return millis.map(Long::parseLong).map(Duration::ofMillis).filter(Duration::isPositive);
    }

    <T> T read(Class<T> type) throws IOException {
        return isStreaming
                ? Wire.required("a message", next(type).orElse(null))
                : Wire.read(input.readAllBytes(), type);
    }

    /** The next message of a streaming call, if there is one. */
    <T> Optional<T> next(Class<T> type) throws IOException {
        byte[] head = input.readNBytes(5);
        if (head.length == 0) {
            return Optional.empty();
        }
        int length = head.length == 5 && head[0] == 0 ? ByteBuffer.wrap(head).getInt(1) : -1;
        if (length > MAX_MESSAGE_BYTES) {
            throw HttpError.tooLarge("a message is over the limit of " + (MAX_MESSAGE_BYTES >> 20) + " MiB");
        }
        byte[] message = input.readNBytes(Math.max(0, length));
        if (message.length != length) {
            throw RametException.invalid("a message is cut short or compressed");
        }
        return Optional.of(Wire.read(message, type));
    }

    /** For a streaming call. Any thread may call it. */
    void send(JsonNode message) throws IOException {
        write(0, message);
    }

    /** Sends that message now and then until the result is closed. If the client has gone, the source is closed. */
    Closeable keepAlive(JsonNode ping, Runnable closeSource) {
        CountDownLatch done = new CountDownLatch(1);
        Thread pinger = Thread.ofVirtual().start(() -> {
            try {
                while (!done.await(PING_INTERVAL.toMillis(), TimeUnit.MILLISECONDS)) {
                    send(ping);
                }
            } catch (IOException | InterruptedException e) {
                closeSource.run();
            }
        });
        return () -> {
            done.countDown();
            try {
                pinger.join();
            } catch (InterruptedException e) {
                throw RametException.cancelled(e);
            }
        };
    }

    /** Closes the source when the call's time is up. */
    Deadline deadline(Runnable closeSource) {
        return new Deadline(timeout().orElse(ChronoUnit.CENTURIES.getDuration()), closeSource::run);
    }

    /** Throws if that has happened. */
    static void requireInTime(Deadline deadline) {
        if (deadline.expired()) {
            throw new ConnectError(ConnectError.Code.DEADLINE_EXCEEDED, "the call's time is up");
        }
    }

    /** Ends a call well: a unary one with its answer, and a streaming one with its last message, which is empty. */
    void finish(JsonNode answer) throws IOException {
        if (isStreaming) {
            write(END_OF_STREAM, answer);
        } else {
            Wire.reply(exchange, 200, answer);
        }
    }

    void fail(ConnectError error) throws IOException {
        if (isStreaming) {
            write(END_OF_STREAM, Wire.object().set("error", error.toJson()));
        } else {
            Wire.reply(exchange, error.status(), error.toJson());
        }
    }

    private synchronized void write(int flags, JsonNode message) throws IOException {
        byte[] json = Wire.bytes(message);
        if (output == null) {
            output = exchange.stream(200, STREAMING);
        }
        output.write(ByteBuffer.allocate(5 + json.length)
                .put((byte) flags)
                .putInt(json.length)
                .put(json)
                .array());
    }
}
