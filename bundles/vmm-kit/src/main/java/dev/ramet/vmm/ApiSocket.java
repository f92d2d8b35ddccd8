package dev.ramet.vmm;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.linux.UnixSockets;
import dev.ramet.support.Deadline;
import dev.ramet.support.Json;
import dev.ramet.support.RawText;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.MessageConstraintException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.ContentLengthInputStream;
import org.apache.hc.core5.http.impl.io.DefaultHttpResponseParser;
import org.apache.hc.core5.http.impl.io.SessionInputBufferImpl;
import org.jspecify.annotations.Nullable;

/**
 * A VMM's HTTP API, as Firecracker and Cloud Hypervisor serve it. Each request has a connection of its own.
 *
 * @param vmm names it in messages
 */
public record ApiSocket(String vmm, Path socket, long pid, Duration timeout) {
    /** The socket's name, as the VMM is told it. */
    public static final String PATH = Vmm.OWN_FOLDER + "/api.sock";

    private static final Logger LOG = System.getLogger(ApiSocket.class.getName());
    private static final int MAX_LINE_BYTES = 8192;
    private static final int MAX_BODY_BYTES = 1 << 20;
    private static final int MAX_COMPLAINT_LENGTH = 1000;
    private static final Http1Config LIMITS = Http1Config.custom()
            .setMaxLineLength(MAX_LINE_BYTES)
            .setMaxHeaderCount(64)
            .build();
    private static final Duration CONNECT_PAUSE = Duration.ofMillis(1);

    public JsonNode get(String path) throws IOException {
        return request("GET", path, null);
    }

    /** Throws a {@link Refusal} if the VMM answers with an error. */
    public JsonNode request(String method, String path, @Nullable JsonNode body) throws IOException {
        byte[] content = body == null ? new byte[0] : Json.MAPPER.writeValueAsBytes(body);
        String subject = method + " " + path;
        String head =
                subject + " HTTP/1.1\r\n" + (body == null ? "" : "Content-Length: " + content.length + "\r\n") + "\r\n";
        byte[] request = ByteBuffer.allocate(head.length() + content.length)
                .put(head.getBytes(US_ASCII))
                .put(content)
                .array();
        Reply reply = exchange(subject, request);
        LOG.log(
                Level.DEBUG,
                () -> vmm + " "
                        + Json.MAPPER
                                .createObjectNode()
                                .put("request", new String(request, UTF_8))
                                .put(
                                        "reply",
                                        "HTTP/1.1 %d \r\nContent-Length: %d\r\n\r\n%s"
                                                .formatted(
                                                        reply.status(),
                                                        reply.body().getBytes(UTF_8).length,
                                                        reply.body())));
        if (reply.status() >= 300) {
            throw new Refusal(vmm + " refused " + subject + ": " + reply.complaint());
        }
        return reply.json().orElseThrow(() -> new IOException(vmm + " answered " + subject + " with what is not JSON"));
    }

    /** The VMM understood a request, and did not do it. */
    public static final class Refusal extends IOException {
        Refusal(String message) {
            super(message);
        }
    }

    private Reply exchange(String subject, byte[] request) throws IOException {
        try (SocketChannel connection = connect();
                Deadline deadline = new Deadline(timeout, connection)) {
            try {
                Channels.newOutputStream(connection).write(request);
                return readReply(Channels.newInputStream(connection));
            } catch (ClosedChannelException e) {
                throw new IOException(deadline.expired() ? silent(subject) : "cancelled", e);
            } catch (HttpException e) {
                throw new IOException(vmm + " answered " + subject + " with what is not HTTP", e);
            } catch (MessageConstraintException e) {
                throw new IOException(vmm + " answered " + subject + " with too much: " + e.getMessage(), e);
            } catch (IOException e) {
                throw new IOException(vmm + " exited in the middle of " + subject, e);
            }
        }
    }

    /** A VMM's server never closes the connection or sends chunks, and gives no length for an empty body. */
    private static Reply readReply(InputStream in) throws IOException, HttpException {
        SessionInputBufferImpl buffer = new SessionInputBufferImpl(MAX_LINE_BYTES, MAX_LINE_BYTES);
        ClassicHttpResponse head = new DefaultHttpResponseParser(LIMITS).parse(buffer, in);
        if (head == null) {
            throw new EOFException();
        }
        Header length = head.getFirstHeader(HttpHeaders.CONTENT_LENGTH);
        String digits = length == null ? "0" : length.getValue();
        if (!digits.matches("[0-9]+")) {
            throw new HttpException("the length is no number");
        }
        BigInteger bytes = new BigInteger(digits);
        if (bytes.compareTo(BigInteger.valueOf(MAX_BODY_BYTES)) > 0) {
            throw new MessageConstraintException("more than 1 MiB");
        }
        return new Reply(
                head.getCode(),
                new String(new ContentLengthInputStream(buffer, in, bytes.longValue()).readAllBytes(), UTF_8));
    }

    private record Reply(int status, String body) {
        Optional<JsonNode> json() {
            try {
                return Optional.of(Json.MAPPER.readTree(body));
            } catch (JsonProcessingException e) {
                return Optional.empty();
            }
        }

        /** An error is an object with one message, an array of causes, or, for a malformed request, not JSON at all. */
        String complaint() {
            String text = json().map(
                            error -> error.valueStream().map(JsonNode::asText).collect(Collectors.joining(": ")))
                    .orElse(body);
            return text.isBlank()
                    ? "status " + status
                    : RawText.tame(text.substring(0, Math.min(text.length(), MAX_COMPLAINT_LENGTH)));
        }
    }

    /** A VMM that has just been started makes its socket a moment later. */
    private SocketChannel connect() throws IOException {
        long deadline = System.nanoTime() + timeout.toNanos();
        while (true) {
            try {
                return UnixSockets.connect(socket);
            } catch (IOException e) {
                if (Thread.currentThread().isInterrupted()) {
                    throw new IOException("cancelled", e);
                }
                if (!Files.exists(Path.of("/proc/" + pid))) {
                    throw new IOException(vmm + " has exited", e);
                }
                if (System.nanoTime() > deadline) {
                    throw new IOException(silent("on its socket"), e);
                }
                LockSupport.parkNanos(CONNECT_PAUSE.toNanos());
            }
        }
    }

    private String silent(String subject) {
        return vmm + " did not answer " + subject + " within " + timeout.toSeconds() + " s";
    }
}
