package dev.ramet.egress.proxy.internal;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.websocket.api.Configurable;
import org.eclipse.jetty.websocket.api.Session;
import org.eclipse.jetty.websocket.api.exceptions.UpgradeException;
import org.eclipse.jetty.websocket.client.ClientUpgradeRequest;
import org.eclipse.jetty.websocket.client.JettyUpgradeListener;
import org.eclipse.jetty.websocket.client.WebSocketClient;
import org.eclipse.jetty.websocket.server.ServerWebSocketContainer;

/** Relays WebSockets message by message, so that no secret gets past in two fragments. The server is asked first. */
final class WebSockets {
    private static final int MAX_MESSAGE_BYTES = 16 << 20;

    private final ServerWebSocketContainer ofGuests;
    private final WebSocketClient toServers;

    WebSockets(Server server, HttpClient client) {
        ofGuests = ServerWebSocketContainer.ensure(server);
        toServers = new WebSocketClient(client);
        server.addBean(toServers, true);
        for (Configurable side : List.of(ofGuests, toServers)) {
            side.setIdleTimeout(Duration.ZERO);
            side.setMaxTextMessageSize(MAX_MESSAGE_BYTES);
            side.setMaxBinaryMessageSize(MAX_MESSAGE_BYTES);
        }
    }

    /** Blocks until the server has answered. */
    void relay(GuestEnd guest, Forwarding exchange, HttpFields headers) {
        try {
            join(guest, exchange, headers);
        } catch (IOException | RuntimeException e) {
            exchange.fail(e);
        }
    }

    private void join(GuestEnd guest, Forwarding exchange, HttpFields headers) throws IOException {
        CompletableFuture<Session> withGuest = new CompletableFuture<>();
        CompletableFuture<Session> withServer = new CompletableFuture<>();
        CompletableFuture<HttpFields> reply = new CompletableFuture<>();
        ClientUpgradeRequest upgrade = new ClientUpgradeRequest(URI.create("wss://%s:%d%s"
                .formatted(
                        guest.name(),
                        guest.target.server().getPort(),
                        exchange.request.getHttpURI().getPathQuery())));
        upgrade.setSubProtocols(headers.getCSV(HttpHeader.SEC_WEBSOCKET_SUBPROTOCOL, false));
        JettyUpgradeListener headerCopier = new JettyUpgradeListener() {
            @Override
            public void onHandshakeRequest(org.eclipse.jetty.client.Request request) {
                request.headers(fields ->
                        fields.remove(HttpHeader.SEC_WEBSOCKET_SUBPROTOCOL).add(headers));
            }

            @Override
            public void onHandshakeResponse(
                    org.eclipse.jetty.client.Request request, org.eclipse.jetty.client.Response response) {
                reply.complete(response.getHeaders());
            }
        };
        Mask mask = exchange.secrets.mask;
        try {
            ScopedValue.where(GuestEnd.CURRENT, guest)
                    .call(() -> toServers.connect(new WebSocketEnd(withServer, withGuest, mask), upgrade, headerCopier))
                    .join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof UpgradeException refusal
                    && refusal.getResponseStatusCode() >= HttpStatus.OK_200) {
                exchange.explain(refusal.getResponseStatusCode(), "the server has declined the WebSocket");
            } else {
                exchange.fail(requireNonNullElse(e.getCause(), e));
            }
            return;
        }
        Runnable giveUp = () -> withGuest.cancel(false);
        guest.whenEnded(giveUp);
        boolean isUpgraded = ofGuests.upgrade(
                (_, accepted, _) -> {
                    accepted.getHeaders().add(exchange.secrets.forGuest(reply.join()));
                    accepted.setAcceptedSubProtocol(reply.join().get(HttpHeader.SEC_WEBSOCKET_SUBPROTOCOL));
                    accepted.setExtensions(List.of());
                    return new WebSocketEnd(withGuest, withServer, new Mask());
                },
                exchange.request,
                exchange.response,
                exchange.done);
        if (!isUpgraded) {
            giveUp.run();
            exchange.explain(HttpStatus.BAD_REQUEST_400, "the request is no valid start of a WebSocket");
        }
    }
}
