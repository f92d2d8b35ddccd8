package dev.ramet.web.internal;

import java.util.Objects;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/** Lets through only those who have the token, and no page of another site. There is no cookie that one could ride on. */
final class Guard extends Handler.Wrapper {
    /** Any port, since a tunnel may have another. A name that someone has pointed at loopback does not match. */
    private static final Pattern LOOPBACK =
            Pattern.compile("(?i)(localhost|127(\\.[0-9]{1,3}){3}|\\[::1])(:[0-9]{1,5})?");

    /** The terminal writes its own style sheets. */
    private static final String POLICY =
            "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self';"
                    + " img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

    private final Token token;

    Guard(Token token, Handler routes) {
        super(routes);
        this.token = token;
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws Exception {
        response.getHeaders()
                .put("Content-Security-Policy", POLICY)
                .put("X-Content-Type-Options", "nosniff")
                .put("Referrer-Policy", "no-referrer")
                .put("Cache-Control", "no-store");
        String host = Objects.requireNonNullElse(request.getHeaders().get(HttpHeader.HOST), "");
        String origin = request.getHeaders().get(HttpHeader.ORIGIN);
        if (!LOOPBACK.matcher(host).matches()) {
            Reply.text(403, "the console answers only to localhost and loopback addresses")
                    .send(response, callback);
        } else if (origin != null && !origin.equalsIgnoreCase("http://" + host)) {
            Reply.text(403, "the console answers no other site's page").send(response, callback);
        } else if (!Assets.isPublic(Request.getPathInContext(request)) && !token.is(shownToken(request))) {
            response.getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
            Reply.text(401, "the token is missing or wrong; open the URL that \"ramet serve\" prints")
                    .send(response, callback);
        } else {
            return super.handle(request, response, callback);
        }
        return true;
    }

    static @Nullable String shownToken(Request request) {
        String header = request.getHeaders().get(HttpHeader.AUTHORIZATION);
        return header != null
                ? header.replaceFirst("(?i)^Bearer +", "")
                : Request.extractQueryParameters(request).getValue("token");
    }
}
