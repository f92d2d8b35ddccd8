package dev.ramet.simulation.internal.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.network.SeededAuthorities;
import dev.ramet.simulation.internal.file.Bounds;
import dev.ramet.simulation.internal.file.Plan;
import dev.ramet.simulation.internal.file.Scenario;
import dev.ramet.simulation.internal.report.LedgerEntry;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentLengthStrategy;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpVersion;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.DefaultContentLengthStrategy;
import org.apache.hc.core5.http.impl.io.ChunkedInputStream;
import org.apache.hc.core5.http.impl.io.ContentLengthInputStream;
import org.apache.hc.core5.http.impl.io.DefaultHttpRequestParser;
import org.apache.hc.core5.http.impl.io.DefaultHttpResponseWriter;
import org.apache.hc.core5.http.impl.io.SessionInputBufferImpl;
import org.apache.hc.core5.http.impl.io.SessionOutputBufferImpl;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import org.apache.hc.core5.net.PercentCodec;

/** Plays the outside hosts, on connections that others accept for it. */
public final class FakeWorld {
    private static final int KEPT_BODY_BYTES = 64 * 1024;
    private static final int BUFFER_BYTES = 8192;
    private static final Http1Config LIMITS = Http1Config.custom()
            .setMaxLineLength(64 * 1024)
            .setMaxHeaderCount(200)
            .build();

    /** A service's connection to a port of the world. */
    public record Connection(String service, int port, InputStream in, OutputStream out) {}

    final Journal<LedgerEntry> ledger = new Journal<>("ledger");
    private final List<Scenario.Route> routes;
    private final WorldTls tls;
    private final Schedule schedule;
    private final Clock clock;
    private final Undeclared undeclared;
    private final Map<String, Integer> calls = new HashMap<>();
    private final AtomicLong handshakes = new AtomicLong();

    public FakeWorld(List<Scenario.Route> routes, WorldTls tls, Schedule schedule, Clock clock, Undeclared undeclared) {
        this.routes = routes;
        this.tls = tls;
        this.schedule = schedule;
        this.clock = clock;
        this.undeclared = undeclared;
    }

    /** Returns when the connection is to be closed. Throws if a call could not be recorded. */
    public void serve(Connection connection) {
        try {
            if (tls.serves(connection.port())) {
                answerInTls(connection);
            } else {
                answerAll(connection);
            }
        } catch (IOException | HttpException e) {
            // The caller has gone, or speaks another protocol. But TLS also reports a cancelled read like that.
            if (e.getCause() instanceof RametException cause) {
                throw cause;
            }
        }
    }

    private void answerInTls(Connection outer) throws IOException, HttpException {
        SeededAuthorities.Streams inner = tls.accept(
                outer,
                handshakes.getAndIncrement(),
                name -> undeclared.add(outer.service(), "https " + name + ":" + outer.port()));
        answerAll(new Connection(outer.service(), outer.port(), inner.in(), inner.out()));
        inner.out().close();
    }

    private void answerAll(Connection connection) throws IOException, HttpException {
        SessionInputBufferImpl buffer = new SessionInputBufferImpl(BUFFER_BYTES, LIMITS.getMaxLineLength());
        while (answerOne(connection, buffer)) {
            // It is kept alive.
        }
    }

    private boolean answerOne(Connection connection, SessionInputBufferImpl buffer) throws IOException, HttpException {
        ClassicHttpRequest request = new DefaultHttpRequestParser(LIMITS).parse(buffer, connection.in());
        if (request == null) {
            return false;
        }
        if (request.containsHeader("Expect")) {
            send(new BasicClassicHttpResponse(100), new byte[0], connection.out());
        }
        long length = DefaultContentLengthStrategy.INSTANCE.determineLength(request);
        String body;
        try (InputStream in = length == ContentLengthStrategy.CHUNKED
                ? new ChunkedInputStream(buffer, connection.in(), LIMITS)
                : new ContentLengthInputStream(buffer, connection.in(), Math.max(0, length))) {
            body = new String(in.readNBytes(KEPT_BODY_BYTES), UTF_8);
        }
        Scenario.Reply reply = record(connection, request, body);
        clock.sleep(reply.delay().least());
        if (reply.hangUp()) {
            return false;
        }
        boolean keepAlive = !HttpVersion.HTTP_1_0.equals(request.getVersion())
                && Stream.of(request.getHeaders("Connection"))
                        .noneMatch(header -> header.getValue().equalsIgnoreCase("close"));
        byte[] content = reply.body().getBytes(UTF_8);
        boolean bodiless = reply.status() == 204 || reply.status() == 304;
        ClassicHttpResponse head = new BasicClassicHttpResponse(reply.status());
        reply.headers().forEach(head::setHeader);
        head.setHeader("Content-Length", bodiless ? 0 : content.length);
        if (!keepAlive) {
            head.setHeader("Connection", "close");
        }
        send(head, bodiless || request.getMethod().equals("HEAD") ? new byte[0] : content, connection.out());
        return keepAlive;
    }

    private synchronized Scenario.Reply record(Connection connection, ClassicHttpRequest request, String body) {
        Map<String, String> headers = new HashMap<>();
        for (Header header : request.getHeaders()) {
            headers.merge(
                    header.getName().toLowerCase(Locale.ROOT), header.getValue(), (one, next) -> one + ", " + next);
        }
        String host = headers.getOrDefault("host", "").toLowerCase(Locale.ROOT).replaceFirst("\\.?(:[0-9]*)?$", "");
        List<Scenario.Route> own = routes.stream()
                .filter(route -> route.host().equals(host) && route.port() == connection.port())
                .toList();
        if (own.isEmpty()) {
            undeclared.add(connection.service(), "http " + host + ":" + connection.port());
        }
        Scenario.Reply reply = own.stream()
                .filter(route -> matches(route, request))
                .findFirst()
                .map(this::nextReply)
                .orElse(new Scenario.Reply(404, Map.of(), "no such route\n", new Bounds(0, 0), false));
        ledger.add(new LedgerEntry(
                clock.nowMs(),
                connection.service(),
                host,
                request.getMethod(),
                request.getPath(),
                headers,
                body,
                reply.status(),
                reply.hangUp()));
        return reply;
    }

    private static boolean matches(Scenario.Route route, ClassicHttpRequest request) {
        String path = PercentCodec.decode(request.getPath().split("\\?", 2)[0], UTF_8);
        return (route.method().equals("*") || route.method().equals(request.getMethod()))
                && (route.path().endsWith("*")
                        ? path.startsWith(route.path().substring(0, route.path().length() - 1))
                        : path.equals(route.path()));
    }

    /** A route that the plan lacks, as while the system is prepared, gives its first reply at once. */
    private Scenario.Reply nextReply(Scenario.Route route) {
        int call = calls.merge(route.key(), 1, Integer::sum) - 1;
        Optional<Plan.Replies> planned = schedule.leg().replies().stream()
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

    private static void send(ClassicHttpResponse head, byte[] body, OutputStream out)
            throws IOException, HttpException {
        SessionOutputBufferImpl buffer = new SessionOutputBufferImpl(BUFFER_BYTES);
        new DefaultHttpResponseWriter().write(head, buffer, out);
        buffer.write(body, out);
        buffer.flush(out);
    }
}
