package dev.ramet.http.internal.server;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.RametException;
import dev.ramet.support.Undo;
import dev.ramet.support.http.BoundedBody;
import dev.ramet.support.http.Exchange;
import dev.ramet.support.http.HttpError;
import dev.ramet.support.service.Tenant;
import dev.ramet.support.service.Tenants;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.io.EofException;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.Fields;
import org.eclipse.jetty.websocket.api.Session;
import org.eclipse.jetty.websocket.server.ServerWebSocketContainer;
import org.jspecify.annotations.Nullable;

/** One request in Jetty. */
public final class JettyExchange implements Exchange {
    private static final Duration TOKEN_POLL = Duration.ofMillis(250);

    private final Request request;
    private final Response response;
    private final Callback callback;
    private final Tenants tenants;
    private final Map<String, Allowance> allowances;
    private final Undo charges = new Undo();
    private @Nullable Fields parameters;
    private @Nullable Tenant tenant;
    private byte @Nullable [] peeked;
    /** A WebSocket or a relay has taken the connection, and the callback with it. */
    private boolean handedOver;

    JettyExchange(
            Request request, Response response, Callback callback, Tenants tenants, Map<String, Allowance> allowances) {
        this.request = request;
        this.response = response;
        this.callback = callback;
        this.tenants = tenants;
        this.allowances = allowances;
    }

    static boolean isFromOwnersSocket(Request request) {
        return request.getConnectionMetaData().getConnector() instanceof HandedOverConnector;
    }

    @Override
    public String method() {
        return request.getMethod();
    }

    @Override
    public String path() {
        return Objects.requireNonNullElse(request.getHttpURI().getPath(), "");
    }

    @Override
    public Optional<String> header(String name) {
        return Optional.ofNullable(request.getHeaders().get(name));
    }

    @Override
    public List<String> queries(String name) {
        return parameters().getValuesOrEmpty(name);
    }

    @Override
    public String rawQuery() {
        return Objects.requireNonNullElse(request.getHttpURI().getQuery(), "");
    }

    public Set<String> queryNames() {
        return parameters().getNames();
    }

    private Fields parameters() {
        try {
            if (parameters == null) {
                parameters = Request.extractQueryParameters(request);
            }
            return parameters;
        } catch (RuntimeException e) {
            throw new RametException(RametException.Kind.INVALID, "the query is not percent-encoded UTF-8", e);
        }
    }

    @Override
    public Tenant tenant() {
        if (tenant == null) {
            Optional<String> shown = header("Authorization")
                    .map(value -> value.replaceFirst("(?i)^Bearer +", ""))
                    .or(() -> query("token"));
            chargeTo(
                    shown.isEmpty() && isFromOwnersSocket(request)
                            ? tenants.owner()
                            : shown.flatMap(tenants::bearerOf)
                                    .orElseThrow(
                                            () -> HttpError.unauthorized(
                                                    "the token is missing or wrong; \"ramet serve\" prints the owner's, and \"ramet token create\" makes others")));
        }
        return requireNonNull(tenant);
    }

    @Override
    public void chargeTo(Tenant asker) {
        if (tenant != null) {
            return;
        }
        asker.limits().ifPresent(limits -> {
            Allowance allowance = allowances.computeIfAbsent(asker.id(), _ -> new Allowance(limits));
            allowance.begin();
            charges.add(allowance::end);
        });
        tenant = asker;
        Thread own = Thread.currentThread();
        Thread watch = Thread.ofVirtual().name("request's token").start(() -> {
            try {
                do {
                    Thread.sleep(TOKEN_POLL);
                } while (asker.isValid());
                own.interrupt();
            } catch (InterruptedException e) {
                // The request has ended.
            }
        });
        charges.add(watch::interrupt);
    }

    @Override
    public InputStream body(long maxBytes) {
        BoundedBody.require(request.getLength(), maxBytes);
        return BoundedBody.of(content(), maxBytes);
    }

    @Override
    public byte[] peekBody() throws IOException {
        if (peeked == null) {
            peeked = body(MAX_JSON_BYTES).readAllBytes();
        }
        return peeked;
    }

    private InputStream content() {
        return peeked == null ? Content.Source.asInputStream(request) : new ByteArrayInputStream(peeked);
    }

    @Override
    public void setHeader(String name, String value) {
        response.getHeaders().put(name, value);
    }

    @Override
    public void reply(int status, String contentType, byte[] content) throws IOException {
        response.getHeaders().put(HttpHeader.CONTENT_LENGTH, content.length);
        stream(status, contentType).write(content);
    }

    @Override
    public void reply(int status) {
        response.setStatus(status);
    }

    @Override
    public OutputStream stream(int status, String contentType) {
        response.setStatus(status);
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, contentType);
        return new OutputStream() {
            @Override
            public void write(int one) throws IOException {
                write(new byte[] {(byte) one});
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                Content.Sink.write(response, false, ByteBuffer.wrap(bytes, offset, length));
            }

            @Override
            public void flush() throws IOException {
                Content.Sink.write(response, false, BufferUtil.EMPTY_BUFFER);
            }
        };
    }

    @Override
    public void relayTo(InputStream fromServer, OutputStream toServer, List<String> withheldHeaders)
            throws IOException {
        handedOver = true;
        try {
            new Relay(request, content(), toServer, withheldHeaders).run(fromServer);
        } finally {
            callback.failed(new EofException("relayed"));
        }
    }

    /** Refuses a request that asks for no WebSocket. */
    public void upgrade(Session.Listener listener) {
        handedOver = ServerWebSocketContainer.get(request.getContext())
                .upgrade((_, _, _) -> listener, request, response, callback);
        if (!handedOver) {
            throw RametException.invalid("this path needs a WebSocket");
        }
    }

    /** What to tell the client of a failure. It clears the interrupt that may have caused that, so that the telling can succeed. */
    public HttpError explain(Throwable failure) {
        Thread.interrupted();
        if (tenant != null && !tenant.isValid()) {
            return HttpError.unauthorized("the token has been deleted, replaced or revoked, or has expired");
        }
        return switch (failure) {
            case HttpError error -> error;
            case RametException refusal -> HttpError.of(refusal);
            default -> HttpError.of(RametException.invalid("the request was cut short: " + failure.getMessage()));
        };
    }

    void finish() {
        charges.close();
        if (!handedOver) {
            callback.succeeded();
        }
    }

    void fail(Throwable failure) {
        charges.close();
        if (handedOver) {
            return;
        }
        if (response.isCommitted()) {
            callback.failed(new EofException(failure));
            return;
        }
        HttpError error = explain(failure);
        response.setStatus(error.status());
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, "application/json").remove(HttpHeader.CONTENT_LENGTH);
        switch (error.status()) {
            case 401 -> setHeader("WWW-Authenticate", "Bearer");
            case 429 -> setHeader("Retry-After", "1");
            default -> {}
        }
        response.write(true, ByteBuffer.wrap(error.toJson()), callback);
    }
}
