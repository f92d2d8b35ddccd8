package dev.ramet.commands.internal.pod;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.ramet.api.RametException;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Values;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.Undo;
import dev.ramet.support.http.MetricsText;
import dev.ramet.support.service.PodSnapshots.CacheUsage;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Keep a node's cache of snapshots within a size, until this command is ended.",
        footer = "  ramet pod cache --max-size 20g --metrics-port 9464 /cache")
public final class PodCache implements Verb {
    private static final Duration ROUND = Duration.ofSeconds(5);

    @Option(
            names = "--max-size",
            paramLabel = "SIZE",
            required = true,
            converter = Values.Bytes.class,
            description = "Beyond this, snapshots that no pod uses are deleted, the least recently used first.")
    private long maxBytes;

    @Option(
            names = "--metrics-port",
            paramLabel = "PORT",
            description = "Serve Prometheus's metrics on this port of every address.")
    private int port;

    @Parameters(paramLabel = "DIR", description = "The folder that the node's pods share.")
    private String folder = "";

    /** Its count of evictions is the total so far. */
    private volatile CacheUsage usage = new CacheUsage(0, 0, 0, 0);

    @Override
    public @Nullable Object call(Invocation invocation) {
        if (port < 0 || port > Character.MAX_VALUE) {
            throw RametException.invalid("--metrics-port must be between 1 and 65535");
        }
        Path cache = invocation.resolve(folder);
        try (Undo afterwards = new Undo()) {
            trim(cache, invocation);
            if (port != 0) {
                HttpServer server = HttpServer.create(new InetSocketAddress(port), 0, "/metrics", this::answer);
                afterwards.add(() -> server.stop(0));
                server.start();
            }
            while (true) {
                Thread.sleep(ROUND);
                trim(cache, invocation);
            }
        } catch (IOException e) {
            throw RametException.cannot("listen on the port " + port, e);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    private void trim(Path cache, Invocation invocation) {
        CacheUsage now = invocation.services().podSnapshots().trim(cache, maxBytes);
        usage = new CacheUsage(now.snapshots(), now.inUse(), now.bytes(), usage.evicted() + now.evicted());
    }

    private void answer(HttpExchange exchange) throws IOException {
        CacheUsage now = usage;
        byte[] page = new MetricsText()
                .gauge("cache_snapshots", "Snapshots in this node's cache.", now.snapshots())
                .gauge("cache_snapshots_in_use", "Those that a pod uses.", now.inUse())
                .gauge("cache_bytes", "The space that they take.", now.bytes())
                .gauge("cache_limit_bytes", "The size beyond which unused ones are deleted.", maxBytes)
                .begin("cache_evictions_total", "counter", "Snapshots that have been deleted.")
                .add(now.evicted())
                .bytes();
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", MetricsText.CONTENT_TYPE);
            exchange.sendResponseHeaders(HttpURLConnection.HTTP_OK, page.length);
            exchange.getResponseBody().write(page);
        }
    }
}
