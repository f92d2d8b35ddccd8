package dev.ramet.support.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Chooses a request's handler by its method and path. */
public final class Router implements HttpApp {
    /** The name is what stood in the path for its placeholder, decoded; it is empty if the path has none. */
    public interface Route {
        void answer(Exchange exchange, String name) throws IOException;
    }

    private record Path(Pattern pattern, Map<String, Route> byMethod) {}

    private final Map<String, Path> paths = new LinkedHashMap<>();

    /** Such as {@code GET /v1/vms/{vm}/logs}, with one placeholder at most. Of two paths that match, the earlier counts. */
    public Router on(String methodAndPath, Route route) {
        String[] parts = methodAndPath.split(" ", 2);
        paths.computeIfAbsent(
                        parts[1],
                        path -> new Path(
                                Pattern.compile(Pattern.quote(path).replaceFirst("\\{\\w+}", "\\\\E([^/]+)\\\\Q")),
                                new TreeMap<>()))
                .byMethod()
                .put(parts[0], route);
        return this;
    }

    @Override
    public boolean handle(Exchange exchange) throws IOException {
        for (Path path : paths.values()) {
            Matcher match = path.pattern().matcher(exchange.path());
            if (match.matches()) {
                Route route = path.byMethod().get(exchange.method().equals("HEAD") ? "GET" : exchange.method());
                if (route == null) {
                    String allowed = String.join(", ", path.byMethod().keySet());
                    exchange.setHeader("Allow", allowed);
                    throw HttpError.wrongMethod("this path takes only " + allowed);
                }
                route.answer(exchange, match.groupCount() == 0 ? "" : decoded(match.group(1)));
                return true;
            }
        }
        return false;
    }

    /** One segment of a path, without its percent signs. */
    public static String decoded(String segment) {
        try {
            return URLDecoder.decode(segment.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw new RametException(RametException.Kind.INVALID, "the path has a stray percent sign", e);
        }
    }
}
