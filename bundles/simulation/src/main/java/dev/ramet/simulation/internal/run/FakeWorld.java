package dev.ramet.simulation.internal.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.ramet.api.RametException;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.StandIn;
import dev.ramet.simulation.internal.file.Bounds;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.file.Scenario;
import dev.ramet.simulation.internal.report.LedgerEntry;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Plays the outside hosts. Each service has servers of its own, which is how the ledger knows who called. */
final class FakeWorld implements AutoCloseable {
    private static final int KEPT_BODY_BYTES = 64 * 1024;

    final Lines ledger = new Lines("ledger");
    private final List<Scenario.Route> routes;
    private final Plan plan;
    private final Clock clock;
    private final BiConsumer<String, String> undeclared;
    private final Map<String, Integer> calls = new HashMap<>();
    private final List<HttpServer> servers = new ArrayList<>();
    private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
    private volatile @Nullable RametException failure;

    /** {@code undeclared} is told the service and the host. */
    FakeWorld(List<Scenario.Route> routes, Plan plan, Clock clock, BiConsumer<String, String> undeclared) {
        this.routes = routes;
        this.plan = plan;
        this.clock = clock;
        this.undeclared = undeclared;
    }

    List<StandIn> serve(String service) {
        Map<Integer, Integer> hostPorts = new HashMap<>();
        return routes.stream()
                .map(route -> new StandIn(
                        route.host(),
                        route.port(),
                        hostPorts.computeIfAbsent(route.port(), port -> listen(service, port))))
                .distinct()
                .toList();
    }

    /** Throws if a call could not be recorded. */
    void requireWholeLedger() {
        RametException cause = failure;
        if (cause != null) {
            throw cause;
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
        servers.forEach(server -> server.stop(0));
    }

    private int listen(String service, int port) {
        try {
            HttpServer server =
                    HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral(PublishedPort.LOOPBACK), 0), 1024);
            servers.add(server);
            server.setExecutor(threads);
            server.createContext("/", exchange -> answer(exchange, service, port));
            server.start();
            return server.getAddress().getPort();
        } catch (IOException e) {
            throw RametException.cannot("serve the fake world", e);
        }
    }

    private void answer(HttpExchange exchange, String service, int port) throws IOException {
        try (exchange) {
            String body = new String(exchange.getRequestBody().readNBytes(KEPT_BODY_BYTES), UTF_8);
            exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
            Map<String, String> headers = new HashMap<>();
            exchange.getRequestHeaders()
                    .forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), String.join(", ", values)));
            String host =
                    headers.getOrDefault("host", "").toLowerCase(Locale.ROOT).replaceFirst("\\.?(:[0-9]*)?$", "");
            List<Scenario.Route> own = routes.stream()
                    .filter(route -> route.host().equals(host) && route.port() == port)
                    .toList();
            if (own.isEmpty()) {
                undeclared.accept(service, "http " + host + ":" + port);
            }
            Scenario.Reply reply;
            synchronized (calls) {
                reply = own.stream()
                        .filter(route -> matches(route, exchange))
                        .findFirst()
                        .map(this::nextReply)
                        .orElse(new Scenario.Reply(404, Map.of(), "no such route\n", new Bounds(0, 0), false));
                ledger.add(new LedgerEntry(
                        clock.nowMs(),
                        service,
                        host,
                        exchange.getRequestMethod(),
                        exchange.getRequestURI().toString(),
                        headers,
                        body,
                        reply.status(),
                        reply.hangUp()));
            }
            Thread.sleep(reply.delay().least());
            if (!reply.hangUp()) {
                send(reply, exchange);
            }
        } catch (RametException e) {
            failure = e;
        } catch (InterruptedException e) {
            // The run is over.
        }
    }

    private static boolean matches(Scenario.Route route, HttpExchange exchange) {
        String path = exchange.getRequestURI().getPath();
        return (route.method().equals("*") || route.method().equals(exchange.getRequestMethod()))
                && (route.path().endsWith("*")
                        ? path.startsWith(route.path().substring(0, route.path().length() - 1))
                        : path.equals(route.path()));
    }

    /** A route that the plan lacks, as while the system is prepared, gives its first reply at once. */
    private Scenario.Reply nextReply(Scenario.Route route) {
        int call = calls.merge(route.key(), 1, Integer::sum) - 1;
        Optional<Plan.Replies> planned = plan.replies().stream()
                .filter(replies -> replies.route().equals(route.key())
                        && !replies.choices().isEmpty()
                        && !replies.delaysMs().isEmpty())
                .findFirst();
        Scenario.Reply reply = inTurn(
                        route.replies(),
                        planned.map(replies -> inTurn(replies.choices(), call)).orElse(0))
                .choice();
        long delay = planned.map(replies -> Math.max(0, inTurn(replies.delaysMs(), call)))
                .orElse(0L);
        return new Scenario.Reply(
                reply.status(), reply.headers(), reply.body(), new Bounds(delay, delay), reply.hangUp());
    }

    private static <T> T inTurn(List<T> items, int turn) {
        return items.get(Math.floorMod(turn, items.size()));
    }

    private static void send(Scenario.Reply reply, HttpExchange exchange) throws IOException {
        boolean bodiless = reply.body().isEmpty()
                || exchange.getRequestMethod().equals("HEAD")
                || reply.status() == 204
                || reply.status() == 304;
        byte[] body = reply.body().getBytes(UTF_8);
        reply.headers().forEach(exchange.getResponseHeaders()::set);
        exchange.sendResponseHeaders(reply.status(), bodiless ? -1 : body.length);
        if (!bodiless) {
            exchange.getResponseBody().write(body);
        }
    }
}
