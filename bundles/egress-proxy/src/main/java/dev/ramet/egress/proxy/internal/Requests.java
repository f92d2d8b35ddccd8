package dev.ramet.egress.proxy.internal;

import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.RametException;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Decides whether a request may have its secrets, and sends it on its way. */
final class Requests extends Handler.Abstract.NonBlocking {
    private final WebSockets webSockets;

    Requests(WebSockets webSockets) {
        this.webSockets = webSockets;
    }

    @Override
    public boolean handle(Request request, Response response, Callback done) {
        GuestEnd guest = Guests.of(request);
        Substitution secrets = new Substitution(guest.target.credentials().get());
        Forwarding exchange = new Forwarding(request, response, done, secrets);
        String host = requireNonNullElse(request.getHttpURI().getHost(), "").replaceFirst("\\.$", "");
        if (!host.equalsIgnoreCase(guest.name())
                || !requireNonNullElse(request.getHttpURI().getPath(), "").startsWith("/")) {
            exchange.explain(HttpStatus.MISDIRECTED_REQUEST_421, "this connection is only for " + guest.name());
            return true;
        }
        try {
            HttpFields headers = secrets.forServer(request.getHeaders());
            if (request.getHeaders().contains(HttpHeader.UPGRADE, "websocket")) {
                Thread.startVirtualThread(() -> webSockets.relay(guest, exchange, headers));
            } else {
                exchange.send(guest, headers);
            }
        } catch (RametException e) {
            exchange.explain(HttpStatus.FORBIDDEN_403, String.valueOf(e.getMessage()));
        }
        return true;
    }
}
