package dev.ramet.vmm;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.linux.UnixSockets;
import dev.ramet.support.Deadline;
import dev.ramet.support.Json;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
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
        HttpReply reply = exchange(subject, request);
        LOG.log(
                Level.DEBUG,
                () -> vmm + " "
                        + Json.MAPPER
                                .createObjectNode()
                                .put("request", new String(request, UTF_8))
                                .put("reply", reply.head() + reply.body()));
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

    private HttpReply exchange(String subject, byte[] request) throws IOException {
        try (SocketChannel connection = connect();
                Deadline deadline = new Deadline(timeout, connection)) {
            try {
                Channels.newOutputStream(connection).write(request);
                return HttpReply.read(new BufferedInputStream(Channels.newInputStream(connection)));
            } catch (ClosedChannelException e) {
                throw new IOException(deadline.expired() ? silent(subject) : "cancelled", e);
            } catch (ProtocolException e) {
                throw new IOException(vmm + " answered " + subject + " with " + e.getMessage(), e);
            } catch (IOException e) {
                throw new IOException(vmm + " exited in the middle of " + subject, e);
            }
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
