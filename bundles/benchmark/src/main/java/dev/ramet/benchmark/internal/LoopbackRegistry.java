package dev.ramet.benchmark.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.ramet.api.network.PublishedPort;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Serves the blobs of an OCI layout as a registry does, by digest only, and counts the bytes. The JDK's own server would not do: a client
 * tries TLS first, and that server keeps it waiting.
 */
final class LoopbackRegistry implements AutoCloseable {
    private static final Pattern DIGEST = Pattern.compile("/sha256:([0-9a-f]{64}) ");

    private final Path blobs;
    private final ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
    private final AtomicLong sent = new AtomicLong();

    LoopbackRegistry(Path layout) throws IOException {
        blobs = layout.resolve("blobs/sha256");
        Thread.startVirtualThread(this::serve);
    }

    String reference(String manifestDigest) {
        return "%s:%d/bench@%s".formatted(PublishedPort.LOOPBACK, listener.getLocalPort(), manifestDigest);
    }

    long sentBytes() {
        return sent.get();
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }

    private void serve() {
        while (!listener.isClosed()) {
            try (Socket client = listener.accept()) {
                answer(client);
            } catch (IOException _) {
                // The client reports it.
            }
        }
    }

    private void answer(Socket client) throws IOException {
        BufferedReader request = new BufferedReader(new InputStreamReader(client.getInputStream(), US_ASCII));
        boolean isGet = request.read() == 'G';
        if (!isGet) {
            return;
        }
        Matcher digest = DIGEST.matcher(
                request.lines().takeWhile(line -> !line.isEmpty()).collect(Collectors.joining()));
        byte[] body = digest.find() ? Files.readAllBytes(blobs.resolve(digest.group(1))) : new byte[0];
        String head = "HTTP/1.0 200 OK\r\nContent-Type: application/vnd.oci.image.manifest.v1+json\r\nContent-Length: "
                + body.length + "\r\n\r\n";
        sent.addAndGet(body.length);
        client.getOutputStream().write(head.getBytes(US_ASCII));
        client.getOutputStream().write(body);
    }
}
