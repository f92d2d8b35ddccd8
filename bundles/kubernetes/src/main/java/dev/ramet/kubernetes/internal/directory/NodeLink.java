package dev.ramet.kubernetes.internal.directory;

import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.RametException;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import dev.ramet.support.http.Exchange;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;
import jdk.net.ExtendedSocketOptions;

/** The way to a node's port. Pods' addresses are in no certificate, so a node is known by showing exactly the service's. */
public final class NodeLink implements AutoCloseable {
    private static final Duration CONNECT_TIMEOUT = Timeouts.seconds(3);
    private static final Duration HANDSHAKE_TIMEOUT = Timeouts.seconds(20);
    private static final int KEEPALIVE_SECONDS = 5;
    private static final int KEEPALIVE_PROBES = 4;

    private final int port;
    private final SSLContext tls;
    private final HttpClient http;

    /** An open connection, which takes one request. */
    public record Connection(Socket plain, Socket secure) implements AutoCloseable {
        public void relay(Exchange exchange) throws IOException {
            exchange.relayTo(secure.getInputStream(), secure.getOutputStream(), List.of());
        }

        /** Closing the secure one would wait for a writer that the node has stopped reading from. */
        @Override
        public void close() throws IOException {
            plain.close();
        }
    }

    public NodeLink(Path certificate, int port) {
        this.port = port;
        tls = PinnedCertificate.trusting(certificate);
        http = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .proxy(HttpClient.Builder.NO_PROXY)
                .connectTimeout(HANDSHAKE_TIMEOUT)
                .sslContext(tls)
                .build();
    }

    /** Nothing of a request has been read when this fails, so it can still go to another node. */
    public Connection connect(NodePod node) {
        try (Undo undo = new Undo()) {
            Socket plain = dial(node);
            undo.add(plain);
            // A machine that has lost its power closes nothing.
            plain.setKeepAlive(true);
            plain.setOption(ExtendedSocketOptions.TCP_KEEPIDLE, KEEPALIVE_SECONDS);
            plain.setOption(ExtendedSocketOptions.TCP_KEEPINTERVAL, KEEPALIVE_SECONDS);
            plain.setOption(ExtendedSocketOptions.TCP_KEEPCOUNT, KEEPALIVE_PROBES);
            plain.setTcpNoDelay(true);
            SSLSocket secure = (SSLSocket) tls.getSocketFactory().createSocket(plain, node.address(), port, true);
            secure.setSoTimeout((int) HANDSHAKE_TIMEOUT.toMillis());
            secure.startHandshake();
            secure.setSoTimeout(0);
            undo.keep();
            return new Connection(plain, secure);
        } catch (IOException e) {
            throw silent(node, e);
        }
    }

    public boolean answers(NodePod node) {
        try (Socket _ = dial(node)) {
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    /** A request of Ramet's own. */
    public HttpResponse<byte[]> send(NodePod node, String pathAndQuery, HttpRequest.Builder request) {
        try {
            URI site = new URI("https", null, node.address(), port, null, null, null);
            return http.send(
                    request.uri(URI.create(site + pathAndQuery)).build(), HttpResponse.BodyHandlers.ofByteArray());
        } catch (IllegalArgumentException e) {
            throw new RametException(RametException.Kind.INVALID, "the query is not percent-encoded", e);
        } catch (IOException | URISyntaxException e) {
            throw silent(node, e);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    @Override
    public void close() {
        http.shutdownNow();
    }

    private Socket dial(NodePod node) throws IOException {
        if (node.address().isEmpty()) {
            throw new IOException("it has no address");
        }
        Socket socket = new Socket(Proxy.NO_PROXY);
        // A socket that fails to connect closes itself.
        socket.connect(
                new InetSocketAddress(InetAddress.ofLiteral(node.address()), port), (int) CONNECT_TIMEOUT.toMillis());
        return socket;
    }

    private static RametException silent(NodePod node, Exception cause) {
        return new RametException(
                RametException.Kind.UNAVAILABLE,
                "the node %s does not answer: %s"
                        .formatted(node.name(), requireNonNullElse(cause.getMessage(), "no connection")),
                cause);
    }
}
