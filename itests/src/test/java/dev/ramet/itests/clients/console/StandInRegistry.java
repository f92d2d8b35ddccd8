package dev.ramet.itests.clients.console;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;

/**
 * A registry on loopback with one image, of BusyBox. As {@code slow} its layer stops halfway until it is released, as
 * {@code damaged} the layer has a wrong byte, and {@code missing} is not there.
 */
final class StandInRegistry implements AutoCloseable {
    private static final int LEAST_LAYER_BYTES = 100_000;

    private final CompletableFuture<Boolean> released = new CompletableFuture<>();
    private final Path layout = Path.of(Page.shell("""
            cd $(mktemp -d -p .); mkdir -p root/bin; cp "$(command -v busybox)" root/bin/sleep; tar -C root --owner 0 --group 0 -cf root.tar .
            { umoci init --layout image; umoci new --image image:latest; umoci raw add-layer --image image:latest root.tar; } >&2
            echo $PWD/image
            """));
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    StandInRegistry() throws IOException {
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server.createContext("/v2/", this::answer);
        server.start();
    }

    String image(String name) {
        return "127.0.0.1:" + server.getAddress().getPort() + "/" + name;
    }

    void release() {
        released.complete(true);
    }

    @Override
    public void close() {
        release();
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            // /v2/NAME/manifests/TAG or /v2/NAME/blobs/DIGEST
            String[] path = exchange.getRequestURI().getPath().split("/");
            if (path.length < 5 || path[2].equals("missing")) {
                exchange.sendResponseHeaders(path.length < 5 ? 200 : 404, -1);
                return;
            }
            String digest = path[4];
            if (path[3].equals("manifests")) {
                exchange.getResponseHeaders().set("Content-Type", "application/vnd.oci.image.manifest.v1+json");
                digest = new ObjectMapper()
                        .readTree(layout.resolve("index.json").toFile())
                        .at("/manifests/0/digest")
                        .asText();
            }
            send(exchange, path[2], Files.readAllBytes(layout.resolve("blobs/" + digest.replace(':', '/'))));
        }
    }

    private void send(HttpExchange exchange, String name, byte[] blob) throws IOException {
        int half = blob.length / 2;
        boolean isLayer = blob.length > LEAST_LAYER_BYTES;
        if (isLayer && name.equals("damaged")) {
            blob[half]++;
        }
        exchange.sendResponseHeaders(200, blob.length);
        exchange.getResponseBody().write(blob, 0, half);
        exchange.getResponseBody().flush();
        if (isLayer && name.equals("slow")) {
            released.join();
        }
        exchange.getResponseBody().write(blob, half, blob.length - half);
    }
}
