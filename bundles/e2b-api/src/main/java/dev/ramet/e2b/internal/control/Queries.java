package dev.ramet.e2b.internal.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.e2b.internal.sandbox.Sandbox;
import dev.ramet.support.http.Exchange;
import java.net.URLDecoder;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads the parameters of a URL. */
final class Queries {
    private Queries() {}

    static Optional<Long> number(Exchange exchange, String name) {
        return parsed(exchange, name, Long::parseLong);
    }

    static <T> Optional<T> parsed(Exchange exchange, String name, Function<String, T> parse) {
        try {
            return exchange.query(name).filter(text -> !text.isEmpty()).map(parse);
        } catch (IllegalArgumentException | DateTimeException e) {
            throw RametException.invalid("the parameter " + name + " is malformed");
        }
    }

    /** The sandboxes that a listing asks for. */
    static Predicate<Sandbox> filter(Exchange exchange) {
        List<String> states = exchange.queries("state").stream()
                .flatMap(list -> Stream.of(list.split(",")))
                .toList();
        if (!List.of("running", "paused").containsAll(states)) {
            throw RametException.invalid("a state is running or paused");
        }
        Map<String, String> metadata =
                parsed(exchange, "metadata", Queries::metadata).orElse(Map.of());
        Instant earliest = parsed(exchange, "startedAfter", Instant::parse).orElse(Instant.MIN);
        Optional<String> template = exchange.query("template");
        return sandbox -> (states.isEmpty() || states.contains(Descriptions.state(sandbox)))
                && sandbox.settings().metadata().entrySet().containsAll(metadata.entrySet())
                && !sandbox.started().isBefore(earliest)
                && template.map(sandbox.settings().template()::equals).orElse(true);
    }

    /** The clients encode each key and value, and then make a form of those. */
    private static Map<String, String> metadata(String form) {
        Map<String, String> pairs = new HashMap<>();
        for (String pair : form.split("&", -1)) {
            List<String> parts = Stream.of(pair.split("=", 2))
                    .map(part -> URLDecoder.decode(URLDecoder.decode(part, UTF_8), UTF_8))
                    .toList();
            if (parts.size() != 2) {
                throw new IllegalArgumentException(pair);
            }
            pairs.put(parts.getFirst(), parts.getLast());
        }
        return pairs;
    }
}
