package dev.ramet.web.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.service.Images;
import dev.ramet.api.service.Vms;
import dev.ramet.api.snapshot.Pools;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.support.http.Exchange;
import dev.ramet.support.http.HttpApp;
import dev.ramet.support.http.MetricsText;
import dev.ramet.support.http.Router;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Pattern;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.propertytypes.ServiceRanking;

/** Serves the console's page and the metrics. The page does everything through the HTTP API. */
@Component
@ServiceRanking(-10)
public final class Console implements HttpApp {
    /** The terminal writes its own style sheets. */
    private static final String POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self';"
                    + " img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

    private static final Pattern ASSET = Pattern.compile("/[a-z-]+\\.(js|css)");

    private final Router pages;

    @Activate
    public Console(
            @Reference Vms vms, @Reference Snapshots snapshots, @Reference Pools pools, @Reference Images images) {
        pages = new Router()
                .on("GET /", (exchange, _) -> {
                    requireOwner(exchange);
                    exchange.setHeader("Content-Security-Policy", POLICY);
                    send(exchange, "/index.html", "text/html");
                })
                .on("GET /metrics", (exchange, _) -> {
                    requireOwner(exchange);
                    exchange.reply(200, MetricsText.CONTENT_TYPE, Metrics.of(vms, snapshots, pools, images));
                });
    }

    @Override
    public boolean handle(Exchange exchange) throws IOException {
        // Scripts and styles hold no data, and a page cannot send a token for them.
        if (ASSET.matcher(exchange.path()).matches()) {
            send(exchange, exchange.path(), exchange.path().endsWith(".js") ? "text/javascript" : "text/css");
            return true;
        }
        return pages.handle(exchange);
    }

    private static void requireOwner(Exchange exchange) {
        if (exchange.tenant().limits().isPresent()) {
            throw RametException.forbidden("the console and the metrics are only for the owner's token");
        }
    }

    private static void send(Exchange exchange, String path, String type) throws IOException {
        try (InputStream file = Console.class.getResourceAsStream("/site" + path)) {
            if (file == null) {
                throw RametException.notFound("there is no such page");
            }
            exchange.reply(200, type + "; charset=utf-8", file.readAllBytes());
        }
    }
}
