package dev.ramet.docker.internal.http;

import dev.ramet.api.RametException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the handler of a request, whatever version its path starts with. */
public final class Router {
    public static final String NEWEST_VERSION = "1.44";
    public static final String OLDEST_VERSION = "1.24";
    private static final Pattern VERSIONED = Pattern.compile("/v([0-9]{1,4}\\.[0-9]{1,4})(/.*)");

    /** It is given what stood in the path in place of the star, or nothing. */
    public interface Handler {
        void answer(Exchange exchange, String subject) throws IOException;
    }

    private record Route(
            String method, String prefix, @Nullable String suffix, Handler handler) {
        Optional<String> subjectOf(String path) {
            if (suffix == null) {
                return Optional.of("").filter(_ -> path.equals(prefix));
            }
            return path.length() > prefix.length() + suffix.length() && path.startsWith(prefix) && path.endsWith(suffix)
                    ? Optional.of(path.substring(prefix.length(), path.length() - suffix.length()))
                    : Optional.empty();
        }
    }

    private final List<Route> routes = new ArrayList<>();

    /** The first route that matches wins. A route is a method and a path, which may hold one star. */
    public void add(String route, Handler handler) {
        String[] parts = route.split("[ *]", -1);
        routes.add(new Route(parts[0], parts[1], parts.length > 2 ? parts[2] : null, handler));
    }

    public void refuse(String route, String reason) {
        add(route, (_, _) -> {
            throw RametException.unsupported(reason);
        });
    }

    void answer(Exchange exchange) throws IOException {
        String path = withoutVersion(exchange.path());
        for (Route route : routes) {
            Optional<String> subject =
                    route.method().equals(exchange.method()) ? route.subjectOf(path) : Optional.empty();
            if (subject.isPresent()) {
                route.handler().answer(exchange, subject.get());
                return;
            }
        }
        throw RametException.unsupported("Ramet does not support " + exchange.method() + " " + path);
    }

    private static String withoutVersion(String path) {
        Matcher parts = VERSIONED.matcher(path);
        if (!parts.matches()) {
            return path;
        }
        // Clients recognise these two sentences.
        if (rank(parts.group(1)) > rank(NEWEST_VERSION)) {
            throw RametException.invalid("client version %s is too new. Maximum supported API version is %s"
                    .formatted(parts.group(1), NEWEST_VERSION));
        }
        if (rank(parts.group(1)) < rank(OLDEST_VERSION)) {
            throw RametException.invalid("client version %s is too old. Minimum supported API version is %s"
                    .formatted(parts.group(1), OLDEST_VERSION));
        }
        return parts.group(2);
    }

    private static int rank(String version) {
        String[] numbers = version.split("\\.");
        return Integer.parseInt(numbers[0]) * 10_000 + Integer.parseInt(numbers[1]);
    }
}
