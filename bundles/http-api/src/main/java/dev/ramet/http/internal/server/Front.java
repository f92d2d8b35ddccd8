package dev.ramet.http.internal.server;

import dev.ramet.api.RametException;
import dev.ramet.support.Swaps;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Uninterruptible;
import dev.ramet.support.http.Exchange;
import dev.ramet.support.http.HttpApp;
import dev.ramet.support.http.HttpError;
import dev.ramet.support.http.HttpFilter;
import dev.ramet.support.service.Tenants;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.Callback;

/** Gives each request a virtual thread, keeps other sites' pages out, and finds the app that answers. */
final class Front extends Handler.Abstract.NonBlocking {
    private static final Logger LOG = System.getLogger(Front.class.getName());
    /** Any port, since a tunnel may have another. A name that someone has pointed at loopback does not match. */
    private static final Pattern LOOPBACK =
            Pattern.compile("(?i)(([a-z0-9-]{1,63}\\.)?localhost|127(\\.[0-9]{1,3}){3}|\\[::1])(:[0-9]{1,5})?");

    /** For this long, the bundle that would answer a request may just not have started yet. */
    private static final Duration YOUTH = Timeouts.seconds(2);

    private final Tenants tenants;
    private final Supplier<Stream<HttpApp>> apps;
    private final Map<String, Allowance> allowances = new ConcurrentHashMap<>();
    private final Set<Thread> requests = ConcurrentHashMap.newKeySet();
    private final long bornNanos = System.nanoTime();

    Front(Tenants tenants, Supplier<Stream<HttpApp>> apps) {
        this.tenants = tenants;
        this.apps = apps;
    }

    /** For what Jetty itself refuses. */
    static boolean answerMalformed(Request request, Response response, Callback callback) {
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, "application/json");
        HttpError error = HttpError.of(RametException.invalid(
                "the request is malformed: " + request.getAttribute(ErrorHandler.ERROR_MESSAGE)));
        response.write(true, ByteBuffer.wrap(error.toJson()), callback);
        return true;
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) {
        // The timeout is for clients that stall, and not for work that takes long.
        request.addIdleTimeoutListener(_ -> false);
        response.getHeaders()
                .put("Content-Security-Policy", "default-src 'none'; sandbox")
                .put("X-Content-Type-Options", "nosniff")
                .put("Referrer-Policy", "no-referrer")
                .put("Cache-Control", "no-store");
        // A gateway passes on, unread, all that follows a request for an upgrade. Unless that is granted, none of it
        // may be served.
        if (request.getHeaders().contains(HttpHeader.UPGRADE)
                && filterOf(request).isPresent()) {
            response.getHeaders().put(HttpHeader.CONNECTION, "close");
        }
        Thread.ofVirtual()
                .name("HTTP request")
                .start(() -> serve(request, new JettyExchange(request, response, callback, tenants, allowances)));
        return true;
    }

    /** So that their commands are ended, and what they had half made is undone. */
    void cancelAll() {
        requests.forEach(Thread::interrupt);
        Uninterruptible.run(() -> {
            try {
                for (Thread request : requests) {
                    request.join(Timeouts.seconds(10));
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
    }

    private void serve(Request request, JettyExchange exchange) {
        requests.add(Thread.currentThread());
        try {
            requireOwnSite(request);
            HttpFilter filter = filterOf(request).orElse(HttpFilter.NONE);
            if (!filter.handle(exchange, this::dispatch)) {
                exchange.tenant();
                Thread.sleep(YOUTH.minusNanos(System.nanoTime() - bornNanos));
                if (!filter.handle(exchange, this::dispatch)) {
                    throw RametException.notFound("there is no such path; /v1/openapi.yaml lists them");
                }
            }
            exchange.finish();
        } catch (HttpError | RametException | IOException | UncheckedIOException | InterruptedException e) {
            exchange.fail(e);
        } catch (RuntimeException | Error e) {
            exchange.fail(Swaps.explain(e).orElseGet(() -> {
                LOG.log(Level.ERROR, "internal error in " + request.getMethod() + " " + exchange.path(), e);
                return new RametException("internal error: " + e);
            }));
        } finally {
            requests.remove(Thread.currentThread());
        }
    }

    private static Optional<HttpFilter> filterOf(Request request) {
        return Optional.ofNullable(
                        request.getConnectionMetaData().getConnector().getBean(HttpFilter.class))
                .filter(filter -> !filter.equals(HttpFilter.NONE));
    }

    private boolean dispatch(Exchange exchange) throws IOException {
        for (Iterator<HttpApp> all = apps.get().iterator(); all.hasNext(); ) {
            if (all.next().handle(exchange)) {
                return true;
            }
        }
        return false;
    }

    /** There is no cookie that another site's page could ride on, but none has any business here. */
    private static void requireOwnSite(Request request) {
        if (JettyExchange.isFromOwnersSocket(request)) {
            return;
        }
        boolean isSecure = request.getConnectionMetaData().isSecure();
        String host = Objects.requireNonNullElse(request.getHeaders().get(HttpHeader.HOST), "");
        String origin = request.getHeaders().get(HttpHeader.ORIGIN);
        if (!isSecure && !LOOPBACK.matcher(host).matches()) {
            throw RametException.forbidden("without TLS, Ramet answers only to localhost and loopback addresses");
        }
        if (origin != null && !origin.equalsIgnoreCase((isSecure ? "https://" : "http://") + host)) {
            throw RametException.forbidden("Ramet answers no other site's page");
        }
    }
}
